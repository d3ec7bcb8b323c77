// The notes' rows, and the two ways to search them.
#pragma once

#include "tenon/contracts/db.hpp"
#include "tenon/contracts/memory.hpp"

namespace tenon::memory {

/// A shelf is a digest of a project, a space and perhaps a conversation. Every query names its shelves.
struct Shelves {
  std::string own;
  /// The same as `own` where there is no conversation.
  std::string project;
};

/// What notes_in() takes, from `memory_notes n`.
inline constexpr std::string_view note_columns =
    "SELECT n.id, n.text, n.created, n.conversation FROM memory_notes n ";

std::vector<Note> notes_in(const db::Rows& found);

Result<std::vector<Note>> recall_by_words(const Shelves& shelves, const Recalling& wanted, const Call& call);
Result<std::vector<Note>> recall_by_meaning(const Shelves& shelves, const Recalling& wanted,
                                            const std::string& model, Call& call);
/// `notes` has each one's id, and the model that embedded it or else "".
Result<> forget_vectors(const db::Rows& notes, Handle transaction, const Call& call);

}  // namespace tenon::memory
