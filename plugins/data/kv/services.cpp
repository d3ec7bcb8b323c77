#include "contributions.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/spaces.hpp"

namespace tenon::kv {
namespace {

constexpr const char* tables = R"(CREATE TABLE kv_entries (
  space TEXT NOT NULL, key TEXT COLLATE "C" NOT NULL, value TEXT NOT NULL, revision TEXT NOT NULL, expires BIGINT,
  PRIMARY KEY (space, key));
CREATE INDEX kv_entries_by_expiry ON kv_entries (expires) WHERE expires IS NOT NULL)";

// In each statement $1 is the space, $2 the key and $3 the time.
constexpr std::string_view live = "space = $1 AND (expires IS NULL OR expires > $3)";

/// Each write clears more expired entries than it can add, so they never pile up.
db::Statement sweep() {
  return {
      "DELETE FROM kv_entries WHERE expires <= $1 AND (space, key) IN "
      "(SELECT space, key FROM kv_entries WHERE expires <= $1 LIMIT 16)",
      {now_ms()},
      // It must not wait for another's transaction, whose own sweep may wait for this one.
      "DELETE FROM kv_entries WHERE (space, key) IN "
      "(SELECT space, key FROM kv_entries WHERE expires <= $1 LIMIT 16 FOR UPDATE SKIP LOCKED)"};
}

Result<> check_key(std::string_view key) {
  if (!key.empty() && key.size() <= most_key_bytes && !contains(key, {"\0", 1})) return {};
  return fail(Code::validation, concat("a key has 1 to ", most_key_bytes, " bytes, and no NUL"),
              "Choose another key.");
}

enum class Effect : std::uint8_t { reads, writes };

Result<db::Rows> run_in(const Place& place, const Call& call, Effect effect, std::string sql,
                        const std::string& key, const std::vector<Json>& more = {}) {
  TENON_TRY(space, space_of(place.space, call));
  db::Batch batch{.statements = {{std::move(sql), {space, key, now_ms()}}}, .transaction = place.transaction};
  batch.statements[0].params.insert(batch.statements[0].params.end(), more.begin(), more.end());
  if (effect == Effect::writes) batch.statements.push_back(sweep());
  TENON_TRY(results, call.use(db::execute, batch));
  return std::move(results.at(0));
}

Error lost_race(const std::string& key, std::string_view revision) {
  return {Code::conflict,
          concat("the key '", key,
                 revision == absent ? "' has a value already" : "' has changed or gone since that revision"),
          "Get it again, and decide anew."};
}

}  // namespace

Result<std::optional<Entry>> get_entry(const Lookup& wanted, Call& call) {
  TENON_CHECK(check_key(wanted.key));
  TENON_TRY(found, run_in(wanted, call, Effect::reads,
                          concat("SELECT value, revision, expires FROM kv_entries WHERE key = $2 AND ", live),
                          wanted.key));
  if (found.rows.empty()) return std::nullopt;
  const db::Row& row = found.rows[0];
  TENON_TRY(value,
            parse_json(row.at(0).get_ref<const std::string&>(), concat("the value of '", wanted.key, "'")));
  TENON_TRY(expires, decode<std::optional<std::int64_t>>(row.at(2)));
  return Entry{wanted.key, std::move(value), row.at(1), expires};
}

Result<Entry> set_entry(const Write& wanted, Call& call) {
  TENON_CHECK(check_key(wanted.key));
  std::string text = dump(wanted.value);
  if (text.size() > most_value_bytes)
    return fail(Code::validation, "a value may have 1 MiB", "Split it, or keep it in a file.");
  Entry entry{wanted.key, wanted.value, random_token()};
  if (wanted.ttl_seconds) entry.expires_ms = now_ms() + static_cast<std::int64_t>(*wanted.ttl_seconds * 1000);
  std::vector<Json> params{std::move(text), entry.revision, encode(entry.expires_ms)};
  constexpr std::string_view changes = "SET value = $4, revision = $5, expires = $6 WHERE ";
  std::string sql;
  if (wanted.if_revision && wanted.if_revision != absent) {
    sql = concat("UPDATE kv_entries ", changes, "key = $2 AND revision = $7 AND ", live);
    params.emplace_back(*wanted.if_revision);
  } else {
    sql = concat("INSERT INTO kv_entries VALUES ($1, $2, $4, $5, $6) ON CONFLICT (space, key) DO UPDATE ",
                 changes, "$7 OR kv_entries.expires <= $3");
    params.emplace_back(!wanted.if_revision);
  }
  TENON_TRY(written, run_in(wanted, call, Effect::writes, std::move(sql), wanted.key, params));
  if (written.changes == 0) return fail(lost_race(wanted.key, wanted.if_revision.value_or("")));
  return entry;
}

Result<bool> remove_entry(const Removal& wanted, Call& call) {
  TENON_CHECK(check_key(wanted.key));
  TENON_TRY(
      removed,
      run_in(wanted, call, Effect::writes,
             concat("DELETE FROM kv_entries WHERE key = $2 AND revision = coalesce($4, revision) AND ", live),
             wanted.key, {encode(wanted.if_revision)}));
  if (removed.changes == 0 && wanted.if_revision) return fail(lost_race(wanted.key, ""));
  return removed.changes > 0;
}

Result<std::vector<std::string>> list_keys(const Range& wanted, Call& call) {
  // Those with the prefix come first among the keys from it on, so the index finds them, and no pattern is
  // needed.
  TENON_TRY(found, run_in(wanted, call, Effect::reads,
                          concat("SELECT key FROM kv_entries WHERE key >= $2 AND key <> $4 AND ", live,
                                 " ORDER BY key LIMIT $5"),
                          std::max(wanted.prefix, wanted.after), {wanted.after, wanted.limit}));
  std::vector<std::string> keys;
  for (const db::Row& row : found.rows) {
    if (const auto& key = row.at(0).get_ref<const std::string&>(); key.starts_with(wanted.prefix))
      keys.push_back(key);
  }
  return keys;
}

void add_services(Module& module) {
  module.data(std::string(db::migration_kind), "entries", encode(db::Migration{1, tables}));
  module.service(get, get_entry).read_only().set("servesConfined", true);
  module.service(set, set_entry).set("servesConfined", true);
  module.service(remove, remove_entry).set("servesConfined", true);
  module
      .service(list,
               [](const Range& wanted, Call& call) -> Result<Keys> {
                 TENON_TRY(found, list_keys(wanted, call));
                 return Keys{std::move(found)};
               })
      .read_only()
      .set("servesConfined", true);
}

}  // namespace tenon::kv
