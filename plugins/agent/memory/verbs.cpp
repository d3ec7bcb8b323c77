#include "contributions.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/spaces.hpp"

namespace tenon::memory {
namespace {

struct ScopeInput : InSpace {
  std::optional<std::string> conversation;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("conversation", &ScopeInput::conversation, "A thread's id").not_empty()),
      InSpace::fields);

  Scope scope() const { return {conversation, space}; }
};

struct TextInput : ScopeInput {
  std::string text;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("text", &TextInput::text).positional().not_empty()), ScopeInput::fields);
};

struct RecallInput : TextInput {
  std::uint32_t limit = Recalling().limit;
  static constexpr auto fields = std::tuple_cat(
      TextInput::fields, tenon::fields(field("limit", &RecallInput::limit).range(1, 100).defaulted()));
};

struct ListInput : ScopeInput {
  std::uint32_t limit = Listing().limit;
  static constexpr auto fields = std::tuple_cat(
      ScopeInput::fields, tenon::fields(field("limit", &ListInput::limit).range(1, 1000).defaulted()));
};

struct ForgetInput : ScopeInput {
  std::optional<std::string> id;
  bool all = false;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(
          field("id", &ForgetInput::id).positional(),
          field("all", &ForgetInput::all, "All of the project's own notes, or of the conversation's")),
      ScopeInput::fields);
};

Result<> forget_typed(const ForgetInput& input, Call& call) {
  TENON_TRY(count, forget_notes({input.scope(), input.id, input.all}, call));
  if (count > 0 || input.all) return {};
  return fail(Code::not_found, concat("there is no note ", *input.id, " here"),
              "`tenon memory list` shows the ids. A conversation's note needs --conversation.");
}

std::string shown_notes(const std::vector<Note>& notes) {
  return notes.empty() ? "No notes.\n" : printable(notes_text(notes));
}

}  // namespace

void add_verbs(Module& module) {
  module
      .verb(
          "memory remember", "Keep a note for this project's agents",
          [](const TextInput& input, Call& call) { return remember_note({input.scope(), input.text}, call); })
      .idempotent()
      .render([](const Note& note) { return concat("Remembered, as ", note.id, ".\n"); });
  module
      .verb("memory recall", "Find the notes that fit some words",
            [](const RecallInput& input, Call& call) {
              return recall_notes({input.scope(), input.text, input.limit}, call);
            })
      .read_only()
      .render(shown_notes);
  module
      .verb("memory list", "List notes, the newest first",
            [](const ListInput& input, Call& call) { return list_notes({input.scope(), input.limit}, call); })
      .read_only()
      .render(shown_notes);
  module.verb("memory forget", "Delete a note", forget_typed);
}

}  // namespace tenon::memory
