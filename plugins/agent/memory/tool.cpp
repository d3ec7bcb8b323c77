// What an agent has of its memory. The run decides whose notes those are, and never the model.

#include "contributions.hpp"
#include "tenon/contracts/agent.hpp"

namespace tenon::memory {
namespace {

enum class Action : std::uint8_t { remember, recall, forget };
constexpr auto names_of(Action /*any*/) {
  return std::array{"remember", "recall", "forget"};
}

enum class Reach : std::uint8_t { conversation, project };
constexpr auto names_of(Reach /*any*/) {
  return std::array{"conversation", "project"};
}

struct ToolInput {
  Action action = Action::recall;
  std::string text;
  std::optional<std::string> id;
  std::optional<Reach> scope;
  std::uint32_t limit = Recalling().limit;
  static constexpr auto fields = tenon::fields(
      field("action", &ToolInput::action),
      field("text", &ToolInput::text,
            "The fact to remember, or what to recall. Without it, recall gives the newest notes")
          .defaulted(),
      field("id", &ToolInput::id, "The note to forget"),
      field("scope", &ToolInput::scope,
            "Where to remember or forget. By default the conversation, if this is one"),
      field("limit", &ToolInput::limit, "How many to recall").range(1, 100).defaulted());
};

struct Recalled {
  std::vector<Note> notes;
  static constexpr auto fields =
      tenon::fields(field("notes", &Recalled::notes, "Those remembered or recalled"));
};

Scope scope_of_run(const CallInfo& info) {
  const auto thread = text_of(member(info.context, agent::context_key), "threadId");
  return {thread.empty() ? std::nullopt : std::optional<std::string>(thread), ""};
}

/// Every other conversation recalls the project's notes, so one conversation does not change them unasked.
Result<Scope> scope_to_change(const ToolInput& input, const Call& call) {
  const CallInfo info = call.info();
  Scope scope = scope_of_run(info);
  const bool converses = info.caller.lane == Lane::conversation;
  if (input.scope.value_or(converses ? Reach::conversation : Reach::project) == Reach::conversation) {
    if (scope.conversation) return scope;
    return fail(Code::validation, "this call is part of no conversation", "Use the scope `project`.");
  }
  if (converses)
    TENON_CHECK(
        call.use(host::approve, {"it changes the project's notes, which every conversation can recall"}));
  return Scope{{}, ""};
}

Result<std::vector<Note>> newest_notes(const Scope& scope, std::uint32_t limit, Call& call) {
  TENON_TRY(notes, list_notes({scope, limit}, call));
  if (!scope.conversation || notes.size() == limit) return std::move(notes);
  TENON_TRY(more, list_notes({{{}, ""}, limit - static_cast<std::uint32_t>(notes.size())}, call));
  std::ranges::move(more, std::back_inserter(notes));
  return std::move(notes);
}

Result<Recalled> use_memory(const ToolInput& input, Call& call) {
  if (input.action == Action::recall) {
    const Scope scope = scope_of_run(call.info());
    TENON_TRY(notes, trim(input.text).empty() ? newest_notes(scope, input.limit, call)
                                              : recall_notes({scope, input.text, input.limit}, call));
    return Recalled{std::move(notes)};
  }
  if (input.action == Action::forget && !input.id)
    return fail(Code::validation, "to forget takes a note's `id`", "Recall the note first.");
  TENON_TRY(scope, scope_to_change(input, call));
  if (input.action == Action::remember) {
    TENON_TRY(note, remember_note({scope, input.text}, call));
    return Recalled{{std::move(note)}};
  }
  TENON_TRY(count, forget_notes({scope, input.id}, call));
  if (count > 0) return Recalled{};
  return fail(Code::not_found,
              concat("the ", scope.conversation ? "conversation" : "project", " has no note ", *input.id),
              "Recall it again, and give its scope.");
}

/// A long conversation is summarised, and its notes should outlast that without a call.
Result<std::vector<model::Part>> load_notes(const agent::SideLoad& /*message*/, Call& call) {
  const Scope scope = scope_of_run(call.info());
  if (!scope.conversation) return {};
  TENON_TRY(notes, list_notes({scope, 10}, call));
  if (notes.empty()) return {};
  return std::vector<model::Part>{
      {.text = "Your newest notes on this conversation:\n" + notes_text(notes), .untrusted = true}};
}

}  // namespace

void add_tool(Module& module) {
  module
      .tool("memory", "Remember a fact for later runs, recall what was remembered, or forget it", use_memory)
      .idempotent()
      .untrusted()
      .prompt(
          "Recall before you ask for what you may have been told. Remember one lasting fact a note, and no "
          "secret.");
  module.contribute(std::string(agent::side_load_kind), "notes", load_notes).lane(Lane::conversation);
}

}  // namespace tenon::memory
