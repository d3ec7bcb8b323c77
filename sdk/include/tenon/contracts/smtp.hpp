// The `http` module's second protocol: hands one finished mail to a server. To have a mail composed, queued
// and tried again, use a channel: see channels.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::smtp {

enum class Tls : std::uint8_t {
  remote,  ///< Required unless the server is on loopback.
  required,
  none,
};
constexpr auto names_of(Tls /*any*/) {
  return std::array{"remote", "required", "none"};
}

/// Whether it is LOCAL@DOMAIN in ASCII, with nothing that a command or a header would take for syntax.
constexpr bool is_address(std::string_view text) {
  const auto at = text.find('@');
  if (at > 64 || text.size() > 254) return false;
  const auto is_dotted = [](std::string_view part, std::string_view marks) {
    const auto fits = [&](char it) {
      return (it >= 'a' && it <= 'z') || (it >= 'A' && it <= 'Z') || (it >= '0' && it <= '9') ||
             marks.find(it) != std::string_view::npos;
    };
    return !part.empty() && !part.starts_with('.') && !part.ends_with('.') &&
           part.find("..") == std::string_view::npos && std::ranges::all_of(part, fits);
  };
  return is_dotted(text.substr(0, at), ".!#$%&'*+-/=?^_`{|}~") && is_dotted(text.substr(at + 1), ".-");
}

struct Envelope {
  std::string url;
  std::string from;
  std::vector<std::string> to;
  Tls tls = Tls::remote;
  std::optional<std::string> username;
  std::optional<std::string> password;
  std::uint32_t timeout_ms = 60'000;

  static constexpr auto fields = tenon::fields(
      field("url", &Envelope::url, "smtp://HOST:PORT for STARTTLS, or smtps://HOST:PORT"),
      field("from", &Envelope::from, "A bare address"),
      field("to", &Envelope::to, "Bare addresses").not_empty(), field("tls", &Envelope::tls).defaulted(),
      field("username", &Envelope::username), field("password", &Envelope::password),
      field("timeoutMs", &Envelope::timeout_ms).at_least(1).defaulted());
};

/// The call's bytes are the mail, with its headers, and each line ends in CRLF. It goes to all recipients or
/// to none. The errors `unavailable` and `timeout` may pass, and the others will not.
inline constexpr Service<Envelope, void> send_service{"smtp.send", "Hands a mail to a server"};

inline Result<> send(const Link& link, const Envelope& envelope, std::string_view mail) {
  TENON_CHECK(link.call(
      {.kind = "service", .name = std::string(send_service.name), .input = encode(envelope), .bytes = mail}));
  return {};
}

}  // namespace tenon::smtp
