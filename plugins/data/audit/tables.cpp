#include "tables.hpp"

#include "common/duration.hpp"
#include "contributions.hpp"

namespace tenon::audit {
namespace {

constexpr const char* first_tables = R"(CREATE TABLE audit_calls (
  id TEXT COLLATE "C" PRIMARY KEY, actor TEXT NOT NULL, run TEXT, trace TEXT NOT NULL, body TEXT NOT NULL,
  name TEXT NOT NULL, module TEXT NOT NULL, transport TEXT NOT NULL, outcome TEXT NOT NULL);
CREATE INDEX audit_calls_by_actor ON audit_calls (actor, id);
CREATE INDEX audit_calls_by_name ON audit_calls (name, id);
CREATE INDEX audit_calls_by_run ON audit_calls (run, id) WHERE run IS NOT NULL;
CREATE TABLE audit_changes (
  id TEXT COLLATE "C" PRIMARY KEY, actor TEXT NOT NULL, run TEXT, trace TEXT NOT NULL, body TEXT NOT NULL,
  module TEXT NOT NULL, type TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX audit_changes_by_record ON audit_changes (type, key, id))";

/// PostgreSQL takes no NUL, and no long value into an index.
std::string as_column(std::string_view text) {
  return printable(utf8_prefix(text, 256));
}

std::optional<std::int64_t> seconds_of_time(const std::string& text) {
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    std::tm parts{};
    const char* rest = ::strptime(text.c_str(), format, &parts);
    if (rest == nullptr || (*rest != '\0' && std::string_view(rest) != "Z")) continue;
    const int day = parts.tm_mday;
    const auto seconds = ::timegm(&parts);
    if (parts.tm_mday == day) return seconds;
  }
  return std::nullopt;
}

}  // namespace

void add_tables(Module& module) {
  module.data(std::string(db::migration_kind), "entries", encode(db::Migration{1, first_tables}));
}

db::Statement insertion(std::string_view table, const Origin& origin, const std::vector<std::string>& own,
                        const Json& whole) {
  db::Statement insert{
      concat("INSERT INTO ", table, " VALUES ($1, $2, $3, $4, $5"),
      {as_column(origin.id), as_column(origin.actor), origin.run ? Json(as_column(*origin.run)) : Json(),
       as_column(origin.trace), dump(whole)}};
  for (const auto& value : own) {
    insert.params.emplace_back(as_column(value));
    insert.sql += concat(", $", insert.params.size());
  }
  insert.sql += ") ON CONFLICT (id) DO NOTHING";
  return insert;
}

Result<std::string> first_id_since(const std::string& when, std::string field) {
  const auto age = parse_duration(when);
  if (const auto seconds = age ? (now_ms() / 1000) - age->count() : seconds_of_time(when))
    return first_id_at(std::max<std::int64_t>(0, *seconds) * 1'000'000);
  return fail_at(std::move(field), concat("'", when, "' is neither a time nor an age"),
                 "Write 2030-01-31, 2030-01-31T12:00 in UTC, or 30m, 12h or 7d.");
}

Result<Json> select_entries(const Link& link, std::string_view table, const Window& window,
                            std::vector<Match> matches) {
  TENON_TRY(first, window.since ? first_id_since(*window.since, "/since") : std::string());
  matches.insert(
      matches.end(),
      {{"actor =", window.actor}, {"run =", window.run}, {"trace =", window.trace}, {"id <", window.before}});
  std::string sql = concat("SELECT body FROM ", table, " WHERE id >= $2");
  std::vector<Json> params{window.limit, first};
  for (const auto& [condition, value] : matches) {
    if (!value) continue;
    params.emplace_back(as_column(*value));
    sql += concat(" AND ", condition, " $", params.size());
  }
  TENON_TRY(found, db::query(link, sql + " ORDER BY id DESC LIMIT $1", std::move(params)));
  Json entries = Json::array();
  for (const db::Row& row : found.rows) {
    TENON_TRY(entry, parse_json(row.at(0).get_ref<const std::string&>(), "an audit entry"));
    entries.push_back(std::move(entry));
  }
  return entries;
}

Result<> collect_from_sources(const Link& link) {
  TENON_TRY(sources, link.use(host::contributions, {std::string(source_kind)}));
  for (const Json& source : sources) {
    const auto collected = link.call<void>(source_kind, text_of(source, "name"), Nothing{},
                                           {.module = std::string(text_of(source, "module"))});
    if (!collected) link.log_warning("the latest audit entries may be missing: ", collected.error().message);
  }
  return {};
}

}  // namespace tenon::audit
