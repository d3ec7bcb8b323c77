#include "journal/inbox.hpp"

namespace tenon::agent {

Result<> post_letter(const Link& link, const std::string& run, const std::optional<std::string>& text) {
  const db::Statement insert{
      "INSERT INTO agent_inbox SELECT $1, coalesce(max(number), 0) + 1, $2 FROM agent_inbox WHERE run = $1",
      {run, encode(text)}};
  TENON_CHECK(link.use(db::execute, {.statements = {insert}, .locks = {"agent inbox " + run}}));
  return {};
}

Result<std::vector<Letter>> letters_after(const Link& link, const std::string& run, std::uint64_t number) {
  TENON_TRY(found, db::query(link,
                             "SELECT number, text FROM agent_inbox WHERE run = $1 AND (number > $2 OR text "
                             "IS NULL) ORDER BY number",
                             {run, number}));
  std::vector<Letter> letters;
  letters.reserve(found.rows.size());
  for (const db::Row& row : found.rows)
    letters.push_back({row[0], row[1].is_string() ? std::optional(row[1].get<std::string>()) : std::nullopt});
  return letters;
}

db::Statement forget_aborts(const std::string& run) {
  return {"DELETE FROM agent_inbox WHERE run = $1 AND text IS NULL", {run}};
}

}  // namespace tenon::agent
