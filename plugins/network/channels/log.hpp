// A row for each event that came in and each message that goes out.
#pragma once

#include "tenon/contracts/channels.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::channels {

inline constexpr std::uint32_t attempt_ms = 90'000;

/// Whether a name can stand in an index on either database.
inline bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= 512 && !contains(text, {"\0", 1});
}

/// It writes no row if the channel has had that `eventId`. `body` is the Event or the Message.
db::Statement entry_added(const Entry& entry, const std::optional<std::string>& event_id, const Json& body);
db::Statement entry_changed(const Entry& entry, const std::optional<std::string>& external_id);
db::Statement status_noted(const std::string& channel, const Event& status);

struct Logged {
  Entry entry;
  Json body;
};

/// `condition` may go on with ORDER BY and LIMIT.
Result<std::vector<Logged>> entries_where(const Link& link, std::string_view condition,
                                          std::vector<Json> params);

}  // namespace tenon::channels
