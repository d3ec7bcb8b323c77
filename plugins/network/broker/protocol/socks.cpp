#include "protocol/socks.hpp"

#include "common/addresses.hpp"
#include "tenon/support/url.hpp"

namespace tenon::network::socks {
namespace {

constexpr char connect_command = 1;
enum AddressType : char { four_bytes = 1, name = 3, sixteen_bytes = 4 };

/// A byte for its length, and then the text.
Result<std::string> read_counted(Inbox& inbox) {
  TENON_TRY(size, inbox.take(1));
  return inbox.take(static_cast<unsigned char>(size[0]));
}

Result<Destination> read_address(Inbox& inbox, char type) {
  if (type != four_bytes && type != name && type != sixteen_bytes)
    return fail(Code::validation, "it has an unknown type of address");
  TENON_TRY(host, type == name ? read_counted(inbox) : inbox.take(type == four_bytes ? 4 : 16));
  TENON_TRY(port, inbox.take(2));
  if (type != name) {
    Ip ip = mapped(host.data());
    if (type == sixteen_bytes) std::ranges::copy(host, ip.begin());
    host = ip_text(ip);
  }
  return Destination{host, static_cast<std::uint16_t>(static_cast<unsigned char>(port[0]) << 8 |
                                                      static_cast<unsigned char>(port[1]))};
}

}  // namespace

Result<> read_greeting(Inbox& inbox) {
  TENON_CHECK(inbox.take(1));
  TENON_TRY(methods, read_counted(inbox));
  return has(methods, '\0') ? Result<>() : fail(Code::validation, "it insists on a password");
}

Result<Destination> read_request(Inbox& inbox) {
  TENON_TRY(start, inbox.take(4));
  if (start[0] != version || start[1] != connect_command) return fail(Code::validation, "it is no CONNECT");
  TENON_TRY(to, read_address(inbox, start[3]));
  const bool bare = contains(to.host, ":") && !to.host.starts_with('[');
  const auto parsed = url::parse_authority(bare ? concat('[', to.host, ']') : to.host);
  if (!parsed || parsed->port || to.port == 0) return fail(Code::validation, "it names no valid host");
  return Destination{parsed->host, to.port};
}

std::string reply(Outcome outcome) {
  return {version, static_cast<char>(outcome), 0, four_bytes, 0, 0, 0, 0, 0, 0};
}

std::string request(const Destination& to) {
  const auto host = trim(to.host, "[]");
  return concat(std::string{version, connect_command, 0, name, static_cast<char>(host.size())}, host,
                std::string{static_cast<char>(to.port >> 8), static_cast<char>(to.port)});
}

Result<Outcome> read_reply(Inbox& inbox) {
  TENON_TRY(start, inbox.take(4));
  TENON_CHECK(read_address(inbox, start[3]));
  return start[1] == 0 ? Outcome::connected : Outcome::unreachable;
}

}  // namespace tenon::network::socks
