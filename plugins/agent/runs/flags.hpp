// The flags that the verbs which start a run share.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/agent.hpp"

namespace tenon::runs {

struct LimitFlags {
  std::optional<std::string> model;
  std::optional<std::uint32_t> max_steps;
  std::optional<std::uint64_t> max_tokens;
  std::optional<double> max_cost;
  std::optional<double> max_seconds;
  std::optional<std::uint32_t> max_repairs;

  static constexpr auto fields = tenon::fields(
      field("model", &LimitFlags::model, "PROVIDER:ID; by default the setting `model`").short_flag('m'),
      field("maxSteps", &LimitFlags::max_steps, "Most steps of the model").at_least(1),
      field("maxTokens", &LimitFlags::max_tokens, "Most tokens, in and out").at_least(1),
      field("maxCost", &LimitFlags::max_cost, "Most cost, by the prices in the settings").at_least(0),
      field("maxSeconds", &LimitFlags::max_seconds, "Most time").range(0.001, 2e6),
      field("maxRepairs", &LimitFlags::max_repairs,
            "How often new failures of the checks go back to the model"));

  agent::Limits limits() const { return {max_steps, max_tokens, max_cost, max_seconds, max_repairs}; }
};

struct RunFlags : LimitFlags {
  bool read_only = false;
  bool propose = false;
  std::optional<bool> validate;
  std::optional<bool> roll_back;
  std::optional<std::string> thread;
  std::optional<model::Effort> reasoning;
  std::optional<Lane> lane;
  bool coaching = false;
  std::optional<Json> context;
  std::optional<std::string> named_agent;

  static constexpr auto fields = std::tuple_cat(
      LimitFlags::fields,
      tenon::fields(
          field("readOnly", &RunFlags::read_only, "Only the tools that change nothing"),
          field("propose", &RunFlags::propose, "Prints a diff, and applies nothing"),
          field("validate", &RunFlags::validate, "Runs the project's checks after changes; on by default"),
          field("rollback", &RunFlags::roll_back, "Undoes the changes if new failures remain"),
          field("thread", &RunFlags::thread, "Goes on with a thread, or with a run's; a new name starts one"),
          field("reasoning", &RunFlags::reasoning, "How hard the model thinks"),
          field("lane", &RunFlags::lane, "Whose tools it gets"),
          field("coaching", &RunFlags::coaching, "Leaves out the customer-facing tools"),
          field("context", &RunFlags::context, "A JSON object for the run context"),
          field("agent", &RunFlags::named_agent, "A named agent")));

  Result<agent::Task> task(std::string text, Lane usual_lane = Lane::standalone) const {
    if (read_only && propose)
      return fail(Code::validation, "--read-only and --propose exclude each other", "Give one of them.");
    return agent::Task{.text = std::move(text),
                       .model = model,
                       .thread = thread,
                       .mode = read_only ? agent::Mode::read_only
                               : propose ? agent::Mode::propose
                                         : agent::Mode::change,
                       .lane = lane.value_or(usual_lane),
                       .coaching = coaching,
                       .limits = limits(),
                       .validate = validate,
                       .roll_back = roll_back,
                       .reasoning = reasoning,
                       .context = context,
                       .agent = named_agent};
  }

  /// For a conversation, whose user chooses among ask, auto, read-only and propose.
  void take_mode(std::string_view name) {
    read_only = name == "read-only";
    propose = name == "propose";
  }
  const char* mode_name(bool is_auto) const {
    return read_only ? "read-only" : propose ? "propose" : is_auto ? "auto" : "ask";
  }
};

struct ThreadFlags : RunFlags {
  bool continues = false;
  static constexpr auto fields = std::tuple_cat(
      RunFlags::fields,
      tenon::fields(field("continue", &ThreadFlags::continues, "Goes on with this project's last thread")
                        .short_flag('c')));

  Result<std::optional<std::string>> chosen_thread(const Call& call) const {
    if (thread || !continues) return thread;
    TENON_TRY(listed, call.use(agent::list, {.limit = 200}));
    const auto top = std::ranges::find(listed.runs, std::optional<std::string>(), &agent::Summary::parent);
    if (top != listed.runs.end()) return top->thread;
    return fail(Code::not_found, "this project has no thread yet", "Leave --continue out.");
  }
};

}  // namespace tenon::runs
