// The `agent` module: runs, their journal and their approvals. It shows nothing itself.
#pragma once

#include "tenon/contracts/checks.hpp"
#include "tenon/contracts/model.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::agent {

enum class Mode : std::uint8_t {
  change,
  read_only,
  propose,  ///< File changes go into a draft, and the outcome has their diff.
};
constexpr auto names_of(Mode /*any*/) {
  return std::array{"change", "read_only", "propose"};
}

/// What is left out comes from the setting `agent`.
struct Limits {
  std::optional<std::uint32_t> steps;
  std::optional<std::uint64_t> tokens;
  std::optional<double> cost;
  std::optional<double> seconds;
  std::optional<std::uint32_t> repairs;

  static constexpr auto fields =
      tenon::fields(field("steps", &Limits::steps).at_least(1),
                    field("tokens", &Limits::tokens, "Input and output").at_least(1),
                    field("cost", &Limits::cost).at_least(0),
                    field("seconds", &Limits::seconds, "Of one start or resume").range(0.001, 2e6),
                    field("repairs", &Limits::repairs, "How often new failures go back to the model"));
};

/// A contribution of this kind is plain data: the members of a Profile. The setting `agents` can change them.
inline constexpr std::string_view profile_kind = "agent";

/// A named agent.
struct Profile {
  std::string name;
  std::string description;
  std::optional<std::string> model;
  std::string instructions;
  std::optional<std::vector<std::string>> modules;
  Limits limits;
  bool read_only = false;
  std::optional<std::vector<std::string>> delegates;
  std::vector<std::string> handoffs;
  bool serve = false;

  static constexpr auto fields = tenon::fields(
      field("name", &Profile::name),
      field("description", &Profile::description, "What it is good for").defaulted(),
      field("model", &Profile::model), field("instructions", &Profile::instructions).defaulted(),
      field("modules", &Profile::modules, "Whose tools, verbs and guidance it gets. By default all"),
      field("limits", &Profile::limits).defaulted(), field("readOnly", &Profile::read_only),
      field("delegates", &Profile::delegates, "The agents that it may give tasks to. By default all"),
      field("handoffs", &Profile::handoffs, "The agents that it may pass its thread to").defaulted(),
      field("serve", &Profile::serve, "It is the tool agent_NAME, as for an MCP client"));
};

inline constexpr Service<Nothing, std::vector<Profile>> roster{"agent.roster", "The named agents"};

struct Problem {
  std::string agent;
  std::string message;
  std::string hint;
  static constexpr auto fields = tenon::fields(
      field("agent", &Problem::agent), field("message", &Problem::message), field("hint", &Problem::hint));
};

/// For staff. Such an agent still runs, without what is missing.
inline constexpr Service<Nothing, std::vector<Problem>> problems{"agent.problems",
                                                                 "What the named agents name in vain"};

struct Task {
  std::string text;
  std::vector<model::Part> attachments;
  std::optional<std::string> model;
  std::optional<std::string> thread;
  Mode mode = Mode::change;
  Lane lane = Lane::standalone;
  bool coaching = false;
  Limits limits;
  std::optional<bool> validate;
  std::optional<bool> roll_back;
  std::optional<model::Effort> reasoning;
  std::optional<Json> output_schema;
  std::optional<Json> context;
  std::optional<std::string> agent;
  std::optional<bool> follow_handoffs;
  std::optional<bool> is_auto;
  bool compacts = false;

  static constexpr auto fields = tenon::fields(
      field("text", &Task::text, "The user's words").not_empty(),
      field("attachments", &Task::attachments, "Images, and more text").defaulted(),
      field("model", &Task::model),
      field("thread", &Task::thread, "Goes on with this thread, or with this run's. A new name starts one"),
      field("mode", &Task::mode).defaulted(), field("lane", &Task::lane).defaulted(),
      field("coaching", &Task::coaching, "Leaves out the customer-facing tools"),
      field("limits", &Task::limits).defaulted(),
      field("validate", &Task::validate, "Runs the project's checks after changes"),
      field("rollBack", &Task::roll_back, "Undoes the changes if new failures remain"),
      field("reasoning", &Task::reasoning),
      field("outputSchema", &Task::output_schema, "The final answer is JSON that passes this"),
      field("context", &Task::context, "Members for the run context. They are journaled"),
      field("agent", &Task::agent, "A named agent. By default the one that has the thread"),
      field(
          "followHandoffs", &Task::follow_handoffs,
          "If `agent` has passed this thread on, its successor takes the task. On for jobs, and in the lane "
          "conversation"),
      field("auto", &Task::is_auto,
            "Sets the thread's mode, in place of permissions.mode. Only staff may turn it on"),
      field("compacts", &Task::compacts,
            "It only summarises the thread, and the model does not get its text"));
};

enum class Status : std::uint8_t {
  running,
  interrupted,  ///< Its process is gone, or silent.
  parked,       ///< It waits for an approval.
  cancelled,
  stopped,        ///< By a limit.
  failed,         ///< The model or the host could not go on.
  checks_failed,  ///< The model is done, and the checks do not pass or could not run.
  completed,
  undone,
};
constexpr auto names_of(Status /*any*/) {
  return std::array{"running", "interrupted",   "parked",    "cancelled", "stopped",
                    "failed",  "checks_failed", "completed", "undone"};
}
constexpr Status fallback_of(Status /*any*/) {
  return Status::stopped;
}

struct Validation {
  checks::Status status = checks::Status::nothing_ran;
  std::vector<std::string> new_failures;
  std::vector<std::string> old_failures;
  static constexpr auto fields =
      tenon::fields(field("status", &Validation::status), field("newFailures", &Validation::new_failures),
                    field("oldFailures", &Validation::old_failures, "They were there before the run"));
};

struct BuildOutput {
  std::uint64_t files = 0;
  std::vector<std::string> places;
  static constexpr auto fields = tenon::fields(
      field("files", &BuildOutput::files),
      field("places", &BuildOutput::places, "The first few top folders or files that hold them"));
};

struct Outcome {
  std::string run;
  std::string thread;
  Status status = Status::failed;
  std::string text;
  std::optional<Json> output;
  std::optional<std::string> reason;
  std::optional<std::string> hint;
  std::optional<std::string> approval;
  std::optional<std::string> approval_kind;
  std::uint32_t steps = 0;
  model::Usage usage;
  std::vector<workspace::Changed> changed;
  std::optional<Validation> validation;
  bool rolled_back = false;
  std::optional<std::string> diff;
  bool untrusted = false;
  std::optional<BuildOutput> build_output;
  bool proposed = false;

  static constexpr auto fields = tenon::fields(
      field("runId", &Outcome::run), field("threadId", &Outcome::thread), field("status", &Outcome::status),
      field("text", &Outcome::text, "The model's last words"),
      field("output", &Outcome::output, "By the outputSchema"),
      field("reason", &Outcome::reason, "Why it is not completed"), field("hint", &Outcome::hint),
      field("approvalId", &Outcome::approval, "What a parked run waits for"),
      field("approvalKind", &Outcome::approval_kind,
            "A `question` needs an answer, and any other a decision"),
      field("steps", &Outcome::steps), field("usage", &Outcome::usage),
      field("changed", &Outcome::changed, "The user's files, and then the first thousand of build output"),
      field("validation", &Outcome::validation), field("rolledBack", &Outcome::rolled_back),
      field("diff", &Outcome::diff, "What it proposes, or the first 256 KiB of what it changed"),
      field("untrusted", &Outcome::untrusted, "The model has read outside content"),
      field("buildOutput", &Outcome::build_output),
      field("proposed", &Outcome::proposed, "Its diff is not applied"));
};

/// Once the run has an id, every end is a result. Its events are in docs/runs.md.
///
/// It asks its callers {"type": "runApproval", ...} with the members of Approval. The answer is a Decision.
/// If nobody answers, the run is parked.
inline constexpr Service<Task, Outcome> run_service{"agent.run", "Runs an agent on a task"};

struct Resuming {
  std::string run;
  std::optional<std::string> model;
  Limits limits;
  static constexpr auto fields =
      tenon::fields(field("runId", &Resuming::run), field("model", &Resuming::model),
                    field("limits", &Resuming::limits, "In place of the run's").defaulted());
};

inline constexpr Service<Resuming, Outcome> resume{"agent.resume",
                                                   "Goes on with a run that did not complete"};

struct ThreadName {
  std::optional<std::string> thread;
  static constexpr auto fields = tenon::fields(field("thread", &ThreadName::thread, "By default a new one"));
};

inline constexpr Service<ThreadName, bool> is_auto{"agent.isAuto", "Whether a thread is in the mode auto"};

struct Steering {
  std::string run;
  std::optional<std::string> text;
  static constexpr auto fields = tenon::fields(
      field("runId", &Steering::run),
      field("text", &Steering::text, "A message for the next step. Without it, the run is aborted"));
};

/// It works from any process.
inline constexpr Service<Steering, void> steer{"agent.steer", "Sends a run a message, or aborts it"};

// History. Wherever an id is taken, so is a start of it that only one has.

struct Summary {
  std::string id;
  Status status = Status::running;
  std::string started;
  std::string model;
  std::string task;
  std::string thread;
  std::string root;
  std::vector<std::string> settings_files;
  std::optional<std::string> agent;
  std::optional<std::string> parent;
  static constexpr auto fields =
      tenon::fields(field("id", &Summary::id), field("status", &Summary::status),
                    field("started", &Summary::started, "In UTC"), field("model", &Summary::model),
                    field("task", &Summary::task, "Its start"), field("threadId", &Summary::thread),
                    field("root", &Summary::root), field("settingsFiles", &Summary::settings_files),
                    field("agent", &Summary::agent, "The named agent that began it"),
                    field("parentId", &Summary::parent, "The run that delegated it"));
};

struct Listing {
  bool all = false;
  std::uint32_t limit = 50;
  static constexpr auto fields = tenon::fields(field("all", &Listing::all, "Also those of other projects"),
                                               field("limit", &Listing::limit).at_least(1).defaulted());
};

struct Runs {
  std::vector<Summary> runs;
  static constexpr auto fields = tenon::fields(field("runs", &Runs::runs));
};

inline constexpr Service<Listing, Runs> list{"agent.list", "The runs, newest first"};

struct Reading {
  std::string run;
  std::uint64_t after = 0;
  static constexpr auto fields =
      tenon::fields(field("runId", &Reading::run),
                    field("after", &Reading::after, "The last `seq` that is known").defaulted());
};

/// Each recorded event comes as an event, in order.
inline constexpr Service<Reading, Summary> read_service{"agent.read", "Reads a run's journal"};

struct Undoing {
  std::string run;
  bool dry_run = false;
  bool partial = false;
  bool force = false;
  bool redo = false;
  static constexpr auto fields =
      tenon::fields(field("runId", &Undoing::run), field("dryRun", &Undoing::dry_run),
                    field("partial", &Undoing::partial, "As for workspace.undo"),
                    field("force", &Undoing::force), field("redo", &Undoing::redo));
};

inline constexpr Service<Undoing, workspace::Undone> undo{"agent.undo",
                                                          "Restores the files that a run changed"};

struct LastChange {
  bool undone = false;
  static constexpr auto fields =
      tenon::fields(field("undone", &LastChange::undone, "The one that was undone last, instead"));
};

inline constexpr Service<LastChange, Summary> last_change{
    "agent.lastChange", "This project's newest run that changed files, and is not undone"};

inline constexpr Service<Reading, workspace::Patch> patch{"agent.patch", "What a run changed, as a diff"};

/// The runs that wait for an approval are spared too.
inline constexpr Service<workspace::Pruning, workspace::Pruned> prune{
    "agent.prune", "Frees what runs have kept for undoing"};

// Approvals.

enum class Standing : std::uint8_t { pending, approved, rejected, expired };
constexpr auto names_of(Standing /*any*/) {
  return std::array{"pending", "approved", "rejected", "expired"};
}

struct Approval {
  std::string id;
  std::string run;
  Standing status = Standing::pending;
  std::string expires;
  std::string kind;
  std::string name;
  Json input;
  std::string reason;
  std::optional<Json> details;
  static constexpr auto fields = tenon::fields(
      field("id", &Approval::id), field("runId", &Approval::run), field("status", &Approval::status),
      field("expires", &Approval::expires, "In UTC"), field("kind", &Approval::kind),
      field("name", &Approval::name), field("input", &Approval::input), field("reason", &Approval::reason),
      field("details", &Approval::details, "preview, risk, defaultAnswer"));
};

struct Approvals {
  std::vector<Approval> approvals;
  static constexpr auto fields = tenon::fields(field("approvals", &Approvals::approvals));
};

inline constexpr Service<Listing, Approvals> approvals{"agent.approvals", "The approvals that wait"};

struct Decision {
  std::string id;
  bool approved = false;
  bool always = false;
  std::string reason;
  bool turns_auto = false;
  bool for_project = false;
  static constexpr auto fields = tenon::fields(
      field("id", &Decision::id, "Not needed in the answer to a question").defaulted(),
      field("approved", &Decision::approved),
      field("always", &Decision::always,
            "Also the thread's later calls of that kind: what `details.always` lists, or else that tool's"),
      field("auto", &Decision::turns_auto,
            "From now on in the thread, all that an undo can take back runs unasked"),
      field("project", &Decision::for_project,
            "From now on in this project, where `details.forProject` offers that"),
      field("reason", &Decision::reason, "For the model. A question needs it, as its answer").defaulted());
};

/// It only records the decision: resume the run afterwards. An agent cannot call it.
inline constexpr Service<Decision, Approval> decide{"agent.decide", "Approves or rejects a call that waits"};

// What other modules contribute.

/// Beneath a run, the run context has this member: {"id", "threadId", "depth", "agent", "untrusted"}. The
/// last is true once the model has read outside content.
inline constexpr std::string_view context_key = "run";
/// True within that, where all that an undo can take back runs unasked.
inline constexpr std::string_view auto_key = "auto";

/// True within "tenon" in the run context, where a person watches. A tool may then emit {"type": "output"}
/// with the bytes that a command prints.
inline constexpr const char* watched_key = "watched";

/// True in the run context of whoever starts or resumes a run: another process is to go on with it if this
/// call is cancelled. So it then ends as `interrupted`.
inline constexpr const char* outlasts_caller_key = "outlastsCaller";

/// In a tool's descriptor: it changes only what belongs to the run, so the run takes it as read-only.
inline constexpr const char* keeps_to_run_mark = "keepsToRun";

/// In a tool's descriptor: it starts a run, so a run gets `delegate` in its place.
inline constexpr const char* starts_run_mark = "startsRun";

/// Beneath a run or a program, a read-only tool may ask {"type": "runQuestion", "tool", "text", "wait"} with
/// its own name. With `wait` that parks the run as an Approval of the kind "question", and the call starts
/// anew once somebody decides. Then the answer is {"answered", "text"}, with the Decision's reason as the
/// text. Without `wait` it gets only an answer that was given before, and else `unavailable`.
inline constexpr std::string_view question_kind = "question";

/// `Result<std::vector<model::Part>>(const SideLoad&, Call&)` gives fresh context. It stands beside each
/// message of the user's. Mark what comes from outside as untrusted.
inline constexpr std::string_view side_load_kind = "sideLoad";

struct SideLoad {
  std::string text;
  bool first = false;
  static constexpr auto fields =
      tenon::fields(field("text", &SideLoad::text, "The user's words"),
                    field("first", &SideLoad::first, "The thread starts with them"));
};

/// The reason of a side-load's error that ends the run before the model gets the message. Any other is only
/// logged.
inline constexpr std::string_view message_refused = "message_refused";

/// `Result<std::vector<model::Part>>(const FinishedCall&, Call&)` gives texts that the model gets after a
/// step's results. With "once": true in its descriptor, a text that the thread already has is left out.
inline constexpr std::string_view call_note_kind = "callNote";

struct FinishedCall {
  std::string name;
  Json input;
  bool failed = false;
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("name", &FinishedCall::name), field("input", &FinishedCall::input),
                    field("failed", &FinishedCall::failed),
                    field("text", &FinishedCall::text, "The start of what the model gets"));
};

/// `Result<std::vector<model::Part>>(const Concluding&, Call&)`, when the model says that it is done. With
/// any text, it gets that and goes on, at most 25 times.
inline constexpr std::string_view objection_kind = "objection";

struct Concluding {
  std::string text;
  bool again = false;
  static constexpr auto fields =
      tenon::fields(field("text", &Concluding::text, "The model's last words"),
                    field("again", &Concluding::again, "It has gone on after an objection"));
};

/// `Result<std::string>(const Input&, Call&)`, named as a tool of the same module, gives what a call of that
/// tool would do, for whoever is asked to approve it. It changes nothing. A guard's own preview comes first.
inline constexpr std::string_view preview_kind = "preview";

/// `Result<>(const Json& event, Call&)` gets each event once it is recorded. Its descriptor may list "types".
/// It has five seconds, and its failure is only logged.
inline constexpr std::string_view listener_kind = "runListener";

}  // namespace tenon::agent
