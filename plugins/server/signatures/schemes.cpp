#include "schemes.hpp"

#include "common/digest.hpp"
#include "common/hmac.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/hex.hpp"
#include "tenon/support/number.hpp"

namespace tenon::signatures {
namespace {

constexpr std::string_view secret_prefix = "whsec_";
constexpr std::size_t least_key_bytes = 24;

const char* signature_header(Scheme scheme) {
  return scheme == Scheme::github ? "x-hub-signature-256" : "webhook-signature";
}

/// A dot would let the parts of the signed text be cut in another way.
bool is_id(std::string_view id) {
  return !id.empty() && id.size() <= 256 &&
         std::ranges::all_of(id, [](char letter) { return letter > ' ' && letter <= '~' && letter != '.'; });
}

/// One for each secret, as the header has it.
Result<std::vector<std::string>> signatures_of(Scheme scheme, const std::vector<std::string>& secrets,
                                               std::string_view content) {
  std::vector<std::string> made;
  for (const std::string_view secret : secrets) {
    if (scheme == Scheme::github) {
      if (secret.empty())
        return fail(Code::validation, "a secret is empty", "Use the one that the sender has.");
      made.push_back("sha256=" + hex_of(hmac_sha256(secret, content)));
      continue;
    }
    const auto key = from_base64(secret.substr(secret.starts_with(secret_prefix) ? secret_prefix.size() : 0));
    if (!key || key->size() < least_key_bytes) {
      return fail(Code::validation, "a secret is not whsec_ and the base 64 of 24 bytes or more",
                  "`tenon signature secret` makes one.");
    }
    made.push_back("v1," + base64(hmac_sha256(*key, content)));
  }
  return made;
}

}  // namespace

Result<Headers> sign_body(const Signing& wanted, std::string_view body, std::int64_t now_seconds) {
  if (wanted.scheme == Scheme::github) {
    TENON_TRY(made, signatures_of(wanted.scheme, wanted.secrets, body));
    return Headers{{signature_header(wanted.scheme), made.at(0)}};
  }
  if (!is_id(wanted.id))
    return fail(Code::validation, "a webhook's id is 1 to 256 visible ASCII characters, without a dot",
                "Choose another.");
  const std::string time = concat(wanted.timestamp.value_or(now_seconds));
  TENON_TRY(made, signatures_of(wanted.scheme, wanted.secrets, concat(wanted.id, '.', time, '.', body)));
  return Headers{{"webhook-id", wanted.id},
                 {"webhook-timestamp", time},
                 {signature_header(wanted.scheme), join(made, " ")}};
}

Result<Verified> verify_body(const Verifying& wanted, std::string_view body, std::int64_t now_seconds) {
  const auto header = [&](const char* name) {
    const auto found = wanted.headers.find(name);
    return found == wanted.headers.end() ? std::string_view() : found->second;
  };
  const bool standard = wanted.scheme == Scheme::standard;
  const auto id = header("webhook-id");
  const auto time = header("webhook-timestamp");
  TENON_TRY(expected, signatures_of(wanted.scheme, wanted.secrets,
                                    concat(standard ? concat(id, '.', time, '.') : "", body)));
  if (standard) {
    const auto seconds = parse_number<std::int64_t>(time);
    if (!is_id(id) || !seconds) {
      return fail(Code::unauthorized, "the request has no valid webhook-id and webhook-timestamp",
                  "Sign it by the Standard Webhooks scheme.");
    }
    if (*seconds < now_seconds - wanted.tolerance_seconds ||
        *seconds > now_seconds + wanted.tolerance_seconds) {
      return fail(Code::unauthorized,
                  concat("the request's timestamp is more than ", wanted.tolerance_seconds, " s from now"),
                  "Sign each attempt anew, and check both clocks.");
    }
  }
  for (const auto given : split(header(signature_header(wanted.scheme)), ' ')) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (equal_in_constant_time(given, expected[i]))
        return Verified{standard ? std::string(id) : sha256_hex(body), i};
    }
  }
  return fail(Code::unauthorized,
              concat("the request's ", signature_header(wanted.scheme), " is absent or wrong"),
              "Check the secret, and sign exactly the bytes that are sent.");
}

std::string new_secret() {
  return concat(secret_prefix, base64(new_hmac_key()));
}

}  // namespace tenon::signatures
