#include "log.hpp"

#include "contributions.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::channels {
namespace {

constexpr const char* tables = R"(CREATE TABLE channel_messages (
  id TEXT PRIMARY KEY, created BIGINT NOT NULL, channel TEXT NOT NULL, conversation TEXT NOT NULL, state TEXT NOT NULL,
  party TEXT NOT NULL, body TEXT NOT NULL, remark TEXT, event_id TEXT, external_id TEXT, UNIQUE (channel, event_id));
CREATE INDEX channel_messages_by_time ON channel_messages (channel, created);
CREATE INDEX channel_messages_by_conversation ON channel_messages (channel, conversation, created);
CREATE INDEX channel_messages_by_external_id ON channel_messages (external_id) WHERE external_id IS NOT NULL)";

/// Others wrote it, and PostgreSQL keeps no NUL.
Json remark_of(const std::optional<std::string>& text) {
  return text ? Json(printable(utf8_prefix(*text, 1000))) : Json();
}

}  // namespace

db::Statement entry_added(const Entry& entry, const std::optional<std::string>& event_id, const Json& body) {
  return {
      "INSERT INTO channel_messages VALUES ($1, tenon_now(), $2, $3, $4, $5, $6, NULL, $7, NULL) ON CONFLICT "
      "DO NOTHING",
      {entry.id, entry.channel, entry.conversation, name_of(entry.state), entry.party, dump(body),
       encode(event_id)}};
}

db::Statement entry_changed(const Entry& entry, const std::optional<std::string>& external_id) {
  return {"UPDATE channel_messages SET state = $2, remark = $3, external_id = $4 WHERE id = $1",
          {entry.id, name_of(entry.state), remark_of(entry.remark),
           external_id && is_name(*external_id) ? Json(*external_id) : Json()}};
}

db::Statement status_noted(const std::string& channel, const Event& status) {
  return {
      "UPDATE channel_messages SET remark = $3 WHERE (id = $2 OR external_id = $2) AND channel = $1 AND "
      "event_id IS NULL",
      {channel, encode(status.about), remark_of(status.text)}};
}

Result<std::vector<Logged>> entries_where(const Link& link, std::string_view condition,
                                          std::vector<Json> params) {
  TENON_TRY(found, db::query(link,
                             concat("SELECT id, created, channel, conversation, state, party, body, remark "
                                    "FROM channel_messages WHERE ",
                                    condition),
                             std::move(params)));
  std::vector<Logged> entries;
  for (const db::Row& row : found.rows) {
    TENON_TRY(state, decode<State>(row.at(4)));
    TENON_TRY(body, parse_json(row.at(6).get_ref<const std::string&>()));
    TENON_TRY(remark, decode<std::optional<std::string>>(row.at(7)));
    // Its caller got no answer and may have sent it anew, so it is not tried again.
    if (state == State::sending && now_ms() - row[1].get<std::int64_t>() > attempt_ms + 30'000) {
      state = State::failed;
      remark = "its sender was stopped during the attempt, so it may or may not have arrived";
    }
    Entry entry{row[0], utc_text(row[1]), row[2], row[3], state, row[5], std::string(text_of(body, "text")),
                remark};
    entries.push_back({std::move(entry), std::move(body)});
  }
  return entries;
}

void add_log(Module& module) {
  module.data(std::string(db::migration_kind), "messages", encode(db::Migration{1, tables}));
}

}  // namespace tenon::channels
