// The `memory` module: short notes that outlast a run, found again by their words or by their meaning.
//
// A note belongs to one project, and there either to one conversation or to none. Each module has a space of
// notes under its own name. The `memory` tool and the staff share the space with the empty name, which only a
// module that is not confined may name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::memory {

inline constexpr std::size_t most_note_bytes = std::size_t{8} << 10;

struct Scope {
  std::optional<std::string> conversation;
  std::optional<std::string> space;
  static constexpr auto fields =
      tenon::fields(field("conversation", &Scope::conversation,
                          "Such as a thread's id. Without it, the project's own notes")
                        .not_empty(),
                    field("space", &Scope::space, "By default the calling module's"));
};

struct Note {
  std::string id;
  std::string text;
  std::string created;
  std::optional<std::string> conversation;
  static constexpr auto fields =
      tenon::fields(field("id", &Note::id), field("text", &Note::text),
                    field("created", &Note::created, "In UTC"), field("conversation", &Note::conversation));
};

struct Remembering : Scope {
  std::string text;
  std::optional<Handle> transaction;
  static constexpr auto fields = std::tuple_cat(
      Scope::fields, tenon::fields(field("text", &Remembering::text).not_empty(),
                                   field("transaction", &Remembering::transaction, "From db.begin")));
};

/// The same text in the same scope is the same note. It contacts no model: a note is embedded by the first
/// recall that could find it.
inline constexpr Service<Remembering, Note> remember{"memory.remember", "Keeps a note"};

struct Recalling : Scope {
  std::string query;
  std::uint32_t limit = 5;
  static constexpr auto fields = std::tuple_cat(
      Scope::fields,
      tenon::fields(field("query", &Recalling::query, "Plain words, with no syntax").not_empty(),
                    field("limit", &Recalling::limit).range(1, 100).defaulted()));
};

struct Notes {
  std::vector<Note> notes;
  static constexpr auto fields = tenon::fields(field("notes", &Notes::notes));
};

/// Among the conversation's notes and the project's. By embeddings if `memory.embeddingModel` is set, and
/// else by full text. It may write, so call it outside your transaction.
inline constexpr Service<Recalling, Notes> recall{"memory.recall", "The notes that fit best, the best first"};

struct Listing : Scope {
  std::uint32_t limit = 50;
  static constexpr auto fields = std::tuple_cat(
      Scope::fields, tenon::fields(field("limit", &Listing::limit).range(1, 1000).defaulted()));
};

inline constexpr Service<Listing, Notes> list{"memory.list", "A scope's own notes, the newest first"};

struct Forgetting : Scope {
  std::optional<std::string> id;
  bool all = false;
  std::optional<Handle> transaction;
  static constexpr auto fields = std::tuple_cat(
      Scope::fields,
      tenon::fields(field("id", &Forgetting::id), field("all", &Forgetting::all, "In place of `id`"),
                    field("transaction", &Forgetting::transaction, "From db.begin")));
};

/// Gives how many there were.
inline constexpr Service<Forgetting, std::uint64_t> forget{"memory.forget", "Deletes a scope's own notes"};

}  // namespace tenon::memory
