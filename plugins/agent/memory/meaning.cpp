// Recall by embeddings. Each model has a collection, and a note names the model whose collection has it. So
// the notes from before a model was set, or from another model, are embedded when a recall first needs them.

#include "notes.hpp"
#include "tenon/contracts/model.hpp"
#include "tenon/contracts/vectors.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::memory {
namespace {

constexpr std::size_t notes_at_once = 64;

Result<std::vector<std::vector<float>>> embed(const std::string& model, std::vector<std::string> texts,
                                              Call& call) {
  // The user chose the model, so a confined caller needs no permission for the network.
  const Link& own = call.instance();
  CancelWatch watch;
  const auto count = texts.size();
  Request request{"service", std::string(model::embed.name),
                  encode(model::Embedding{model, std::move(texts)})};
  request.on_start = [&](tenon_call nested) {
    watch = call.on_cancel([&own, nested] { own.cancel(nested); });
  };
  TENON_TRY(reply, own.call(std::move(request)));
  TENON_TRY(failure, decode<std::optional<model::Failure>>(member(reply.json, "failure")));
  if (!failure && member(reply.json, "vectors").size() == count)
    return decode<std::vector<std::vector<float>>>(std::move(reply.json["vectors"]));
  return fail(Code::unavailable,
              concat("the model ", model, " made no embeddings", failure ? ": " + failure->message : ""),
              concat(failure ? failure->hint + ' ' : "",
                     "Without memory.embeddingModel, notes are recalled by full text."));
}

Result<> index_notes(const db::Rows& notes, const std::string& model, Call& call) {
  std::vector<std::string> texts;
  texts.reserve(notes.rows.size());
  for (const db::Row& note : notes.rows) texts.push_back(note.at(2));
  TENON_TRY(embedded, embed(model, std::move(texts), call));
  return db::within_transaction(call, {}, [&](Handle open) -> Result<> {
    db::Batch marks{.transaction = open};
    for (const db::Row& note : notes.rows)
      marks.statements.push_back({"UPDATE memory_notes SET model = $2 WHERE id = $1", {note.at(0), model}});
    TENON_TRY(marked, db::run(call, std::move(marks)));
    TENON_CHECK(forget_vectors(notes, open, call));
    vectors::Upsert added{{{model}, open}};
    for (std::size_t i = 0; i < notes.rows.size(); ++i) {
      // One may have been forgotten meanwhile.
      if (marked[i].changes > 0)
        added.items.push_back(
            {dump(notes.rows[i][0]), std::move(embedded[i]), {{"shelf", notes.rows[i].at(3)}}});
    }
    return added.items.empty() ? Result<>() : call.use(vectors::upsert, added);
  });
}

}  // namespace

Result<> forget_vectors(const db::Rows& notes, Handle transaction, const Call& call) {
  std::map<std::string, std::vector<std::string>> by_model;
  for (const db::Row& note : notes.rows) by_model[note.at(1)].push_back(dump(note.at(0)));
  by_model.erase("");
  for (auto& [model, ids] : by_model)
    TENON_CHECK(call.use(vectors::remove, {{{model}, transaction}, std::move(ids)}));
  return {};
}

Result<std::vector<Note>> recall_by_meaning(const Shelves& shelves, const Recalling& wanted,
                                            const std::string& model, Call& call) {
  TENON_TRY(any, db::query(call, "SELECT 1 FROM memory_notes WHERE shelf IN ($1, $2) LIMIT 1",
                           {shelves.own, shelves.project}));
  if (any.rows.empty()) return {};
  while (true) {
    TENON_TRY(due, db::query(call,
                             "SELECT id, model, text, shelf FROM memory_notes WHERE shelf IN ($1, $2) AND "
                             "model <> $3 ORDER BY id LIMIT $4",
                             {shelves.own, shelves.project, model, notes_at_once}));
    if (!due.rows.empty()) TENON_CHECK(index_notes(due, model, call));
    if (due.rows.size() < notes_at_once) break;
  }
  TENON_TRY(asked, embed(model, {std::string(utf8_prefix(wanted.query, most_note_bytes))}, call));
  const Json either{{"in", Json::array({shelves.own, shelves.project})}};
  TENON_TRY(nearest,
            call.use(vectors::search, {{model}, std::move(asked.at(0)), wanted.limit, {{"shelf", either}}}));
  db::Batch rows;
  for (const vectors::Match& match : nearest.matches) {
    rows.statements.push_back({concat(note_columns, "WHERE n.id = $1 AND n.shelf IN ($2, $3)"),
                               {parse_json(match.id).value_or(Json()), shelves.own, shelves.project}});
  }
  TENON_TRY(found, db::run(call, std::move(rows)));
  std::vector<Note> notes;
  for (const db::Rows& one : found) std::ranges::move(notes_in(one), std::back_inserter(notes));
  return notes;
}

}  // namespace tenon::memory
