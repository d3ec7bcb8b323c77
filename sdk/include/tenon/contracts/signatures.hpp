// The `signatures` module: HMAC-SHA256 for webhooks. It keeps no secret: the caller brings its own.
//
//   TENON_TRY(sender, signatures::verify(call, {.secrets = secrets, .headers = request.headers},
//   call.bytes()));
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::signatures {

using Headers = std::map<std::string, std::string>;

enum class Scheme : std::uint8_t {
  /// Standard Webhooks: webhook-id, webhook-timestamp and webhook-signature. A secret is whsec_ and base 64.
  standard,
  /// x-hub-signature-256, over the body alone. A secret is any text. Nothing in it stops a replay.
  github,
};
constexpr auto names_of(Scheme /*any*/) {
  return std::array{"standard", "github"};
}

struct Signing {
  Scheme scheme = Scheme::standard;
  std::vector<std::string> secrets;
  std::string id;
  std::optional<std::int64_t> timestamp;
  static constexpr auto fields = tenon::fields(
      field("scheme", &Signing::scheme).defaulted(),
      field("secrets", &Signing::secrets,
            "The newest first. `standard` signs with each, and `github` with that one")
          .not_empty(),
      field("id", &Signing::id, "The same in each attempt. It has no dot").defaulted(),
      field("timestamp", &Signing::timestamp, "In seconds since 1970. By default now").at_least(0));
};

/// The call's bytes are the body.
inline constexpr Service<Signing, Headers> sign_service{"signatures.sign", "The headers that sign a body"};

inline Result<Headers> sign(const Link& link, const Signing& wanted, std::string_view body) {
  TENON_TRY(reply, link.call({"service", std::string(sign_service.name), encode(wanted), body}));
  return decode<Headers>(std::move(reply.json));
}

struct Verifying {
  Scheme scheme = Scheme::standard;
  std::vector<std::string> secrets;
  Headers headers;
  std::uint32_t tolerance_seconds = 300;
  static constexpr auto fields = tenon::fields(
      field("scheme", &Verifying::scheme).defaulted(),
      field("secrets", &Verifying::secrets, "Any of them will do, so that one can be rotated").not_empty(),
      field("headers", &Verifying::headers, "With names in lower case"),
      field("toleranceSeconds", &Verifying::tolerance_seconds, "How far the timestamp may be from now")
          .defaulted());
};

struct Verified {
  std::string id;
  std::size_t secret = 0;
  static constexpr auto fields = tenon::fields(
      field("id", &Verified::id, "To deduplicate by. GitHub signs no id, so there it is the body's SHA-256"),
      field("secret", &Verified::secret, "Which one it was, from 0"));
};

/// The call's bytes are the body, as it arrived. It compares in constant time. A request that does not pass
/// is `unauthorized`, and a secret of a wrong form is `validation`.
inline constexpr Service<Verifying, Verified> verify_service{"signatures.verify",
                                                             "Checks a body's signature"};

inline Result<Verified> verify(const Link& link, const Verifying& wanted, std::string_view body) {
  TENON_TRY(reply, link.call({"service", std::string(verify_service.name), encode(wanted), body}));
  return decode<Verified>(std::move(reply.json));
}

/// The secrets in an environment variable, where spaces part them.
inline Result<std::vector<std::string>> secrets_in(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  std::vector<std::string> secrets;
  for (const auto word : split(trim(value == nullptr ? "" : value), ' ')) {
    if (!word.empty()) secrets.emplace_back(word);
  }
  if (!secrets.empty()) return secrets;
  return fail(Code::unavailable, concat("the variable ", variable, " holds no secret"),
              "Set it. `tenon signature secret` makes one.");
}

}  // namespace tenon::signatures
