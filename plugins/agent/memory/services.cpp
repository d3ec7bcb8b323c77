#include <charconv>

#include "common/digest.hpp"
#include "contributions.hpp"
#include "notes.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/spaces.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::memory {
namespace {

constexpr const char* sqlite_tables = R"(CREATE TABLE memory_notes (
  id INTEGER PRIMARY KEY, shelf TEXT NOT NULL, conversation TEXT, text TEXT NOT NULL, created BIGINT NOT NULL,
  model TEXT NOT NULL);
CREATE INDEX memory_notes_by_shelf ON memory_notes (shelf, created);
CREATE VIRTUAL TABLE memory_words USING fts5 (
  shelf, text, content = memory_notes, content_rowid = id, tokenize = 'porter unicode61');
CREATE TRIGGER memory_note_added AFTER INSERT ON memory_notes BEGIN
  INSERT INTO memory_words (rowid, shelf, text) VALUES (new.id, new.shelf, new.text);
END;
CREATE TRIGGER memory_note_deleted AFTER DELETE ON memory_notes BEGIN
  INSERT INTO memory_words (memory_words, rowid, shelf, text) VALUES ('delete', old.id, old.shelf, old.text);
END)";

// Without its punctuation, a path or an address is several words, as it is on SQLite.
constexpr const char* postgres_tables = R"(CREATE TABLE memory_notes (
  id BIGINT PRIMARY KEY, shelf TEXT NOT NULL, conversation TEXT, text TEXT NOT NULL, created BIGINT NOT NULL,
  model TEXT NOT NULL,
  words TSVECTOR GENERATED ALWAYS AS (to_tsvector('english', regexp_replace(text, '[[:punct:]]', ' ', 'g'))) STORED);
CREATE INDEX memory_notes_by_shelf ON memory_notes (shelf, created);
CREATE INDEX memory_notes_by_words ON memory_notes USING gin (words))";

/// An id is this many hexadecimal digits, which fit a BIGINT.
constexpr std::size_t id_digits = 15;

std::optional<std::int64_t> number_of(std::string_view id) {
  return id.size() == id_digits ? parse_number<std::int64_t>(id, 16) : std::nullopt;
}

std::string id_of(std::int64_t number) {
  std::array<char, 17> digits{};
  // The leading 1 keeps the zeros.
  std::to_chars(digits.begin(), digits.end(), number | (std::int64_t{1} << (4 * id_digits)), 16);
  return {&digits[1], id_digits};
}

Result<Shelves> shelves_of(const Scope& scope, const Call& call) {
  TENON_TRY(space, space_of(scope.space, call));
  if (scope.conversation && (scope.conversation->size() > 1024 || contains(*scope.conversation, {"\0", 1})))
    return fail(Code::validation, "a conversation's name has up to 1,024 bytes, and no NUL",
                "Choose another.");
  const Json& named = call.instance().setting("memory.project");
  const std::string project = named.is_string() ? named.get<std::string>() : call.instance().root().native();
  const auto shelf = [&](std::string_view conversation) {
    return sha256_hex(concat(space, '\0', conversation, '\0', project)).substr(0, 32);
  };
  return Shelves{shelf(scope.conversation.value_or("")), shelf("")};
}

}  // namespace

std::vector<Note> notes_in(const db::Rows& found) {
  std::vector<Note> notes;
  for (const db::Row& row : found.rows) {
    notes.push_back({id_of(row.at(0)), row.at(1), utc_text(row.at(2))});
    if (row.at(3).is_string()) notes.back().conversation = row[3].get<std::string>();
  }
  return notes;
}

std::string notes_text(const std::vector<Note>& notes) {
  std::string text;
  for (const Note& note : notes) {
    text += concat(note.id, ' ', note.created.substr(0, 10),
                   note.conversation ? " conversation: " : " project: ", join(split(note.text, '\n'), "\n  "),
                   '\n');
  }
  return text;
}

Result<Note> remember_note(const Remembering& wanted, Call& call) {
  const std::string text(trim(wanted.text));
  if (text.empty() || text.size() > most_note_bytes || contains(text, {"\0", 1}))
    return fail(Code::validation, "a note has 1 to 8,192 bytes, and no NUL", "Keep one fact a note.");
  TENON_TRY(shelves, shelves_of(wanted, call));
  const Json id = *number_of(sha256_hex(shelves.own + text).substr(0, id_digits));
  TENON_TRY(
      done,
      db::run(call,
              {.statements = {{"INSERT INTO memory_notes (id, shelf, conversation, text, created, model) "
                               "VALUES ($1, $2, $3, $4, tenon_now(), '') ON CONFLICT DO NOTHING",
                               {id, shelves.own, encode(wanted.conversation), text}},
                              {.sql = concat(note_columns, "WHERE id = $1 AND shelf = $2"),
                               .params = {id, shelves.own},
                               .needs_row = true}},
               .transaction = wanted.transaction}));
  return notes_in(done.at(1)).at(0);
}

Result<std::vector<Note>> recall_notes(const Recalling& wanted, Call& call) {
  TENON_TRY(shelves, shelves_of(wanted, call));
  const Json& model = call.instance().setting("memory.embeddingModel");
  return model.is_string() ? recall_by_meaning(shelves, wanted, model, call)
                           : recall_by_words(shelves, wanted, call);
}

Result<std::vector<Note>> list_notes(const Listing& wanted, Call& call) {
  TENON_TRY(shelves, shelves_of(wanted, call));
  return db::query(call, concat(note_columns, "WHERE shelf = $1 ORDER BY created DESC, id LIMIT $2"),
                   {shelves.own, wanted.limit})
      .map(notes_in);
}

Result<std::uint64_t> forget_notes(const Forgetting& wanted, Call& call) {
  if (wanted.all == wanted.id.has_value())
    return fail(Code::validation, "it takes either a note's id or `all`", "Give one of the two.");
  TENON_TRY(shelves, shelves_of(wanted, call));
  db::Statement removal{"DELETE FROM memory_notes WHERE shelf = $1", {shelves.own}};
  if (wanted.id) removal = {removal.sql + " AND id = $2", {shelves.own, number_of(*wanted.id).value_or(-1)}};
  return db::within_transaction(call, wanted.transaction, [&](Handle open) -> Result<std::uint64_t> {
    TENON_TRY(gone, db::query(call, removal.sql + " RETURNING id, model", removal.params, open));
    TENON_CHECK(forget_vectors(gone, open, call));
    return gone.rows.size();
  });
}

void add_services(Module& module) {
  module.data(std::string(db::migration_kind), "notes",
              encode(db::Migration{1, sqlite_tables, postgres_tables}));
  module.service(remember, remember_note).serves_confined();
  module
      .service(recall,
               [](const Recalling& wanted, Call& call) -> Result<Notes> {
                 TENON_TRY(found, recall_notes(wanted, call));
                 return Notes{std::move(found)};
               })
      .read_only()
      .serves_confined();
  module
      .service(list,
               [](const Listing& wanted, Call& call) -> Result<Notes> {
                 TENON_TRY(found, list_notes(wanted, call));
                 return Notes{std::move(found)};
               })
      .read_only()
      .serves_confined();
  module.service(forget, forget_notes).serves_confined();
}

}  // namespace tenon::memory
