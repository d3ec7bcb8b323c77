// API keys in the database. A key has 256 random bits, so a plain hash keeps it from whoever reads the table.
#pragma once

#include "tenon/link.hpp"

namespace tenon::auth {

inline constexpr std::string_view key_prefix = "tenon_";

enum class Role : std::uint8_t { agent, staff };
constexpr auto names_of(Role /*any*/) {
  return std::array{"agent", "staff"};
}

enum class Standing : std::uint8_t { active, expired, revoked };
constexpr auto names_of(Standing /*any*/) {
  return std::array{"active", "expired", "revoked"};
}

struct Key {
  std::string id;
  std::string name;
  Role role = Role::agent;
  Standing status = Standing::active;
  std::string created;
  std::optional<std::string> expires;
  static constexpr auto fields =
      tenon::fields(field("id", &Key::id), field("name", &Key::name), field("role", &Key::role),
                    field("status", &Key::status), field("created", &Key::created, "In UTC"),
                    field("expires", &Key::expires, "In UTC"));
};

struct NewKey : Key {
  std::string key;
  static constexpr auto fields =
      std::tuple_cat(Key::fields, tenon::fields(field("key", &NewKey::key, "It is shown only now")));
};

Result<NewKey> create_key(const Link& link, const std::string& name, Role role,
                          std::optional<std::int64_t> lifetime_ms);
Result<std::vector<Key>> list_keys(const Link& link);
Result<std::optional<Key>> find_key(const Link& link, std::string_view secret);
Result<Key> revoke_key(const Link& link, const std::string& id);

}  // namespace tenon::auth
