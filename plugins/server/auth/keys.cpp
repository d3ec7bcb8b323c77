#include "keys.hpp"

#include "common/digest.hpp"
#include "contributions.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"

namespace tenon::auth {
namespace {

constexpr const char* key_table = R"(CREATE TABLE auth_keys (
  id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL,
  created BIGINT NOT NULL, expires BIGINT, revoked BIGINT))";

Result<std::vector<Key>> select_keys(const Link& link, std::string_view condition,
                                     std::vector<Json> params = {}) {
  TENON_TRY(
      found,
      db::query(link, concat("SELECT id, name, role, created, expires, revoked FROM auth_keys ", condition),
                std::move(params)));
  std::vector<Key> keys;
  for (const db::Row& row : found.rows) {
    TENON_TRY(role, decode<Role>(row[2]));
    Key& key =
        keys.emplace_back(Key{.id = row[0], .name = row[1], .role = role, .created = utc_text(row[3])});
    if (!row[4].is_null()) key.expires = utc_text(row[4]);
    if (key.expires && row[4].get<std::int64_t>() <= now_ms()) key.status = Standing::expired;
    if (!row[5].is_null()) key.status = Standing::revoked;
  }
  return keys;
}

Result<Key> key_with_id(const Link& link, const std::string& id) {
  TENON_TRY(keys, select_keys(link, "WHERE id = $1", {id}));
  // It may be a whole key, pasted by mistake, so the message does not repeat it.
  if (keys.empty())
    return fail(Code::not_found, "no key has that id", "`tenon auth key list` shows the ids.");
  return std::move(keys.front());
}

}  // namespace

void add_key_table(Module& module) {
  module.data(std::string(db::migration_kind), "keys", encode(db::Migration{1, key_table}));
}

Result<NewKey> create_key(const Link& link, const std::string& name, Role role,
                          std::optional<std::int64_t> lifetime_ms) {
  const std::string id = random_token().substr(0, 12);
  std::string secret =
      concat(key_prefix, id, '_', random_token(), random_token(), random_token(), random_token());
  const auto now = now_ms();
  TENON_CHECK(db::query(
      link, "INSERT INTO auth_keys VALUES ($1, $2, $3, $4, $5, $6, NULL)",
      {id, sha256_hex(secret), name, name_of(role), now, lifetime_ms ? Json(now + *lifetime_ms) : Json()}));
  TENON_TRY(key, key_with_id(link, id));
  return NewKey{std::move(key), std::move(secret)};
}

Result<std::vector<Key>> list_keys(const Link& link) {
  return select_keys(link, "ORDER BY created, id");
}

Result<std::optional<Key>> find_key(const Link& link, std::string_view secret) {
  // The time of this search tells only of the hash, which says nothing of any key.
  TENON_TRY(keys, select_keys(link, "WHERE hash = $1", {sha256_hex(secret)}));
  if (keys.empty()) return std::nullopt;
  return std::move(keys.front());
}

Result<Key> revoke_key(const Link& link, const std::string& id) {
  TENON_CHECK(
      db::query(link, "UPDATE auth_keys SET revoked = $2 WHERE id = $1 AND revoked IS NULL", {id, now_ms()}));
  return key_with_id(link, id);
}

}  // namespace tenon::auth
