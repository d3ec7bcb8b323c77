// All that a run knows is a fold of its thread's events. So a resumed run is in the state in which it was
// left. This does no I/O.
#pragma once

#include <set>

#include "team/role.hpp"

namespace tenon::agent {

/// Low on purpose, for code and for languages other than English.
inline constexpr std::size_t bytes_a_token = 3;

/// A call of the model's last message.
struct OpenCall {
  /// Unlike the model's own id, it is never repeated in a run.
  std::string key;
  model::Part call;
  /// Its handler may have begun.
  bool started = false;
  bool asked = false;
  std::optional<std::vector<model::Part>> result;
  /// As it was started, in a run that proposes.
  Json input{};
};

/// A call whose changes are in the draft.
struct DraftedCall {
  std::string key;
  std::string name;
  Json input;
};

/// What lasts from run to run.
struct Conversation {
  /// Each message as the model gets it: see model::prompt_line().
  std::string lines;
  std::vector<OpenCall> calls;
  bool untrusted = false;
  /// Whether the last message is the model's, and has no call.
  bool answered = false;
  /// The tokens of the last step, and how many of the lines' bytes they stand for.
  std::uint64_t known_tokens = 0;
  std::size_t known_bytes = 0;
  /// Whom each agent has passed the thread to, until it gets it back. So there is no cycle.
  std::map<std::string, std::string> handed_to;
  /// What was approved for good.
  std::set<std::string> standing_approvals;
  /// A person has chosen the thread's mode.
  std::optional<bool> is_auto;
};

/// What belongs to the thread's latest run.
struct Progress {
  Task task;
  /// Why the stored task cannot be read, if so. Its mode and limits are then unknown.
  std::string task_fault;
  std::string system;
  Role role;
  std::uint64_t last_seq = 0;
  std::uint32_t steps = 0;
  model::Usage usage;
  std::string last_words;
  model::Stop last_stop = model::Stop::end;
  std::string last_calls;
  std::uint32_t repeats = 0;
  std::uint64_t inbox_taken = 0;
  /// The task, and the steering messages.
  std::vector<std::string> users_words;
  bool tried_a_change = false;
  bool rolled_back = false;
  /// An estimate, for the steps whose provider gave no usage.
  std::uint64_t unreported_tokens = 0;
  /// How often in a row the model was told that its message was no answer.
  std::uint32_t nudges = 0;
  std::vector<DraftedCall> drafted;
  std::optional<Json> baseline;
  std::uint32_t repairs = 0;
  std::uint32_t format_tries = 0;
  std::uint32_t delegated_steps = 0;
  /// One that waits for the other calls of its message.
  std::optional<Json> handoff;
  std::uint32_t handoffs = 0;

  std::uint32_t all_steps() const { return steps + delegated_steps; }
};

struct State {
  Conversation conversation;
  Progress progress;

  void apply(const Json& event);
  /// The calls have not all been answered.
  bool has_open_calls() const { return !conversation.calls.empty(); }

 private:
  void add_message(model::Message message);
  void add_answer(const Json& event, model::Message message);
  void close_calls();
  void take_task(const Json& event);
  void take_role(const Json& event);
  void resume(const Json& event);
  void compact(const Json& event);
};

/// The result of a call that has no outcome of its own.
model::Part error_result(const model::Part& call, std::string text);
inline constexpr std::string_view interrupted_text =
    "interrupted: Tenon stopped while this call ran, so it may have taken effect in full, in part or not at "
    "all. "
    "Check before you repeat it.";

}  // namespace tenon::agent
