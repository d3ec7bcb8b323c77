#include "wire/users_proxy.hpp"

#include "common/environment.hpp"
#include "protocol/http.hpp"
#include "protocol/socks.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/url.hpp"

namespace tenon::network {
namespace {

std::string first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto value = environment_variable(name); !value.empty()) return value;
  }
  return {};
}

bool is_exempt(const Destination& to) {
  if (url::Authority{to.host}.is_loopback() || to.host.ends_with(".localhost")) return true;
  const std::string exempt = first_set({"no_proxy", "NO_PROXY"});
  const auto ip = ip_in(to.host);
  return std::ranges::any_of(split(exempt, ','), [&](std::string_view written) {
    const std::string entry(trim(written, " *."));
    if (const auto slash = entry.find('/'); slash != std::string::npos)
      return ip && ip_in(entry.substr(0, slash)) &&
             lies_within(*ip, entry.substr(0, slash).c_str(),
                         static_cast<int>(std::strtol(&entry[slash + 1], nullptr, 10)));
    return trim(written) == "*" || (!entry.empty() && lists_host({entry, "*." + entry}, to.host, to.port));
  });
}

}  // namespace

Result<std::optional<UsersProxy>> UsersProxy::on_the_way_to(const Destination& to, bool for_http) {
  const std::string named = for_http ? first_set({"http_proxy", "all_proxy", "ALL_PROXY"})
                                     : first_set({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
  if (named.empty() || is_exempt(to)) return std::nullopt;
  const auto mark = named.find("://");
  const std::string scheme = mark == std::string::npos ? "http" : lower_case(named.substr(0, mark));
  auto rest = trim(std::string_view(named).substr(mark == std::string::npos ? 0 : mark + 3), "/ ");
  UsersProxy proxy;
  proxy.socks_ = scheme.starts_with("socks5");
  if (const auto at = rest.rfind('@'); at != std::string_view::npos) {
    const auto colon = std::min(rest.find(':'), at);
    proxy.user_ = url::decode_leniently(rest.substr(0, colon));
    if (colon < at) proxy.password_ = url::decode_leniently(rest.substr(colon + 1, at - colon - 1));
    rest.remove_prefix(at + 1);
  }
  const auto address = url::parse_authority(rest);
  if (!address || (scheme != "http" && !proxy.socks_)) {
    return fail(Code::validation, "the proxy in the user's environment cannot be used",
                "The user can name one as http://HOST:PORT or socks5://HOST:PORT.");
  }
  proxy.own_ = {address->host, address->port.value_or(1080)};
  return proxy;
}

std::string UsersProxy::authorization() const {
  return user_.empty() ? "" : "Basic " + base64(concat(user_, ':', password_));
}

Result<std::unique_ptr<Stream>> UsersProxy::connect(const Wakeup& gone) const {
  return look_up(own_.host, gone)
      .and_then([&](const std::vector<Ip>& addresses) { return dial(addresses, own_.port, gone); })
      .map_error([](Error error) {
        error.message = "the user's proxy fails: " + error.message;
        return error;
      });
}

Result<> UsersProxy::greet_with_socks(Stream& stream) const {
  // No authentication, or that of RFC 1929.
  TENON_CHECK(stream.write({"\5\2\0\2", 4}));
  TENON_TRY(chosen, stream.take(2));
  if (chosen == socks::no_authentication) return {};
  TENON_CHECK(stream.write(
      concat('\1', static_cast<char>(user_.size()), user_, static_cast<char>(password_.size()), password_)));
  TENON_TRY(verdict, stream.take(2));
  return verdict[1] == 0 ? Result<>() : fail(Code::unauthorized, "the user's proxy wants another password");
}

Result<> UsersProxy::open_tunnel(Stream& stream, const Destination& to) const {
  if (socks_) {
    TENON_CHECK(greet_with_socks(stream));
    TENON_CHECK(stream.write(socks::request(to)));
    TENON_TRY(outcome, socks::read_reply(stream));
    return outcome == socks::Outcome::connected ? Result<>()
                                                : fail(Code::unavailable, "the user's proxy refuses it");
  }
  const auto target = concat(to.host, ':', to.port);
  Head request{.method = "CONNECT", .target = target, .fields = {{"Host", target}}, .keeps_alive = true};
  if (!user_.empty()) request.fields.emplace_back("Proxy-Authorization", authorization());
  TENON_CHECK(stream.write(request.text()));
  TENON_TRY(response, MessageReader(stream, MessageReader::Kind::response_without_body).read_head());
  if (response && response->status / 100 == 2) return {};
  return fail(Code::unavailable,
              concat("the user's proxy answers with ", response ? concat(response->status) : "nothing"));
}

}  // namespace tenon::network
