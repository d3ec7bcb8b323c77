#include "grant.hpp"

#include "common/hmac.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/hex.hpp"

namespace tenon::storage {
namespace {

Result<std::string> signature_of(std::string_view claims, Method method, const Call& call) {
  const auto read = [&] { return db::query(call, "SELECT secret FROM storage_secret"); };
  auto found = read();
  if (found && found->rows.empty()) {
    TENON_CHECK(db::query(call, "INSERT INTO storage_secret VALUES (1, $1) ON CONFLICT DO NOTHING",
                          {hex_of(new_hmac_key())}));
    found = read();
  }
  TENON_CHECK(found);
  return hex_of(
      hmac_sha256(found->rows.at(0).at(0).get_ref<std::string&>(), concat(name_of(method), ' ', claims)));
}

}  // namespace

Result<std::string> seal(const Grant& grant, Method method, const Call& call) {
  const std::string claims = base64_for_urls(dump(encode(grant)));
  TENON_TRY(signature, signature_of(claims, method, call));
  return concat(claims, '.', signature);
}

Result<Grant> unseal(std::string_view token, Method method, const Call& call) {
  const auto parts = split(token, '.');
  TENON_TRY(signature, signature_of(parts[0], method, call));
  if (parts.size() != 2 || !equal_in_constant_time(parts[1], signature)) {
    return fail(Code::forbidden, concat("this URL was not signed for a ", name_of(method)),
                "Use all of it as it was given, with its own method.");
  }
  std::string claims = concat(parts[0], std::string(3 - ((parts[0].size() + 3) % 4), '='));
  std::ranges::replace(claims, '-', '+');
  std::ranges::replace(claims, '_', '/');
  TENON_TRY(grant, parse_json(from_base64(claims).value_or("")).and_then(decode<Grant>));
  if (now_ms() < grant.expires_ms) return std::move(grant);
  return fail(Code::forbidden, concat("this URL expired at ", utc_text(grant.expires_ms)),
              "Ask for a new one.");
}

}  // namespace tenon::storage
