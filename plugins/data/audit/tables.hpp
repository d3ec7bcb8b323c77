// Each row holds a whole entry, and beside it what a query can ask for.
#pragma once

#include "tenon/contracts/audit.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::audit {

/// `own` are the values of the table's own columns. An id that is there already is left alone.
db::Statement insertion(std::string_view table, const Origin& origin, const std::vector<std::string>& own,
                        const Json& whole);

struct Match {
  std::string_view condition;        ///< Such as "name =".
  std::optional<std::string> value;  ///< Without one it matches all.
};

/// Newest first.
Result<Json> select_entries(const Link& link, std::string_view table, const Window& window,
                            std::vector<Match> matches);

/// For a time or an age, as Window::since takes it.
Result<std::string> first_id_since(const std::string& when, std::string field);

/// So that a query sees the calls that have ended on this machine.
Result<> collect_from_sources(const Link& link);

}  // namespace tenon::audit
