// Recall by full text: FTS5 on SQLite, and text search on PostgreSQL. A query is only ever words.

#include "notes.hpp"

namespace tenon::memory {
namespace {

constexpr std::size_t most_words = 64;

/// Nearly every English note has them, so they would make nearly every one a match.
bool is_filler(std::string_view word) {
  constexpr std::string_view fillers =
      " a about an and are as at be by can did do does for from had has have how i if in is it its me my of "
      "on or our s "
      "so t that the their there they this to was we were what when where which who why will with you your ";
  return contains(fillers, concat(' ', word, ' '));
}

/// Each is letters, digits and characters beyond ASCII.
std::vector<std::string> words_of(std::string_view query) {
  std::string text = lower_case(query);
  std::ranges::replace_if(
      text, [](unsigned char it) { return it < 0x80 && (it < 'a' || it > 'z') && (it < '0' || it > '9'); },
      ' ');
  std::vector<std::string> words;
  for (const auto word : split(text, ' ')) {
    if (!word.empty() && word.size() <= 256 && words.size() < most_words && !is_filler(word) &&
        !has(words, word))
      words.emplace_back(word);
  }
  return words;
}

db::Statement full_text_search(const Shelves& shelves, const std::vector<std::string>& words,
                               std::uint32_t limit, db::Dialect dialect) {
  if (dialect == db::Dialect::postgres) {
    return {concat(note_columns,
                   ", websearch_to_tsquery('english', $4) q WHERE n.shelf IN ($1, $2) AND n.words @@ q "
                   "ORDER BY ts_rank(n.words, q, 1) DESC, n.created DESC LIMIT $3"),
            {shelves.own, shelves.project, limit, join(words, " or ")}};
  }
  return {concat(note_columns,
                 "JOIN memory_words ON memory_words.rowid = n.id WHERE n.shelf IN ($1, $2) AND memory_words "
                 "MATCH $4 "
                 "ORDER BY bm25(memory_words, 0, 1), n.created DESC LIMIT $3"),
          {shelves.own, shelves.project, limit,
           concat("shelf: (\"", shelves.own, "\" OR \"", shelves.project, "\") AND text: (\"",
                  join(words, "\" OR \""), "\")")}};
}

}  // namespace

Result<std::vector<Note>> recall_by_words(const Shelves& shelves, const Recalling& wanted, const Call& call) {
  const auto words = words_of(wanted.query);
  if (words.empty()) return {};
  TENON_TRY(database, call.use(db::backend));
  TENON_TRY(found, db::run(call, {{full_text_search(shelves, words, wanted.limit, database.dialect)}}));
  if (!found[0].rows.empty()) return notes_in(found[0]);

  // Neither index parts the words of a script that has no spaces, so such words are also looked for as they
  // are.
  db::Statement within{concat(note_columns, "WHERE n.shelf IN ($1, $2) AND (1 = 0"),
                       {shelves.own, shelves.project, wanted.limit}};
  for (const auto& word : words) {
    if (std::ranges::all_of(word, [](unsigned char it) { return it < 0x80; })) continue;
    within.params.emplace_back(concat('%', word, '%'));
    within.sql += concat(" OR n.text LIKE $", within.params.size());
  }
  if (within.params.size() == 3) return {};
  return db::query(call, within.sql + ") ORDER BY n.created DESC LIMIT $3", std::move(within.params))
      .map(notes_in);
}

}  // namespace tenon::memory
