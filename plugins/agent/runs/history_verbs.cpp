#include "attendance.hpp"
#include "flags.hpp"
#include "narration.hpp"
#include "tenon/support/encoding.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct RunName {
  std::string id;
  static constexpr auto fields =
      tenon::fields(field("id", &RunName::id, "The run, or the start of its id").positional().not_empty());
};

struct ResumeInput : RunName, LimitFlags {
  static constexpr auto fields = std::tuple_cat(RunName::fields, LimitFlags::fields);
};

struct SteerInput : RunName {
  std::vector<std::string> words;
  static constexpr auto fields = std::tuple_cat(
      RunName::fields,
      tenon::fields(
          field("message", &SteerInput::words, "For the model's next step").positional().not_empty()));
};

Result<agent::Summary> for_each_event(Call& call, const std::string& id,
                                      const std::function<void(const Json&)>& take) {
  TENON_TRY(reply, call.call({.kind = "service",
                              .name = std::string(agent::read_service.name),
                              .input = encode(agent::Reading{id}),
                              .on_event = [&](const Json& event, std::string_view) { take(event); }}));
  return decode<agent::Summary>(std::move(reply.json));
}

/// Beneath it, the runs that it delegated, oldest first.
std::string tree_text(const agent::Summary& run, const std::vector<agent::Summary>& all, std::size_t depth) {
  const auto status = name_of(run.status);
  std::string text =
      concat(run.id, "  ", run.started, "  ", status, std::string(15 - status.size() + (2 * depth), ' '),
             depth > 0 ? "- " : "", run.agent ? *run.agent + ": " : "", one_line(run.task, 60), '\n');
  for (auto it = all.rbegin(); it != all.rend(); ++it) {
    if (it->parent == run.id) text += tree_text(*it, all, depth + 1);
  }
  return text;
}

std::string runs_table(const std::vector<agent::Summary>& runs) {
  std::string text;
  for (const auto& it : runs) {
    if (!it.parent || std::ranges::find(runs, *it.parent, &agent::Summary::id) == runs.end())
      text += tree_text(it, runs, 0);
  }
  return runs.empty() ? "No runs yet.\n" : printable(text);
}

Result<Json> show_run(const RunName& name, Call& call) {
  std::string text;
  const auto append = [&](std::string_view more) { text += printable(more); };
  Narration narration(append, append, {.live = false, .command = same_command(call.instance())});
  Json events = Json::array();
  TENON_TRY(found, for_each_event(call, name.id, [&](const Json& event) {
              call.wants_text() ? narration.take(event) : events.push_back(event);
            }));
  call.attach(printable(concat("Run ", found.id, " of thread ", found.thread, ", started ", found.started,
                               " with ", found.model, ": ", name_of(found.status), "\n\n")) +
              text);
  Json shown = encode(found);
  shown["events"] = std::move(events);
  return shown;
}

Result<> export_run(const RunName& name, Call& call) {
  TENON_CHECK(for_each_event(call, name.id, [&](const Json& event) { call.print(dump(event) + '\n'); }));
  return {};
}

}  // namespace

void add_history_verbs(Module& module) {
  module
      .verb("history list", "List this project's runs, newest first",
            [](const agent::Listing& wanted, Call& call) -> Result<std::vector<agent::Summary>> {
              TENON_TRY(found, call.use(agent::list, wanted));
              return std::move(found.runs);
            })
      .read_only()
      .render(runs_table);
  module.verb("history show", "Show what happened in a run", show_run).read_only();
  module.verb("history export", "Print a run's events, one JSON object a line", export_run)
      .read_only()
      .output(Output::raw);
  module
      .verb("history resume", "Go on with a run that did not complete",
            [](const ResumeInput& input, Call& call) {
              return attend_whole(call, agent::resume.name,
                                  encode(agent::Resuming{input.id, input.model, input.limits()}));
            })
      .output(Output::events);
  module.verb("history steer", "Send a message to a run's next step",
              [](const SteerInput& input, Call& call) {
                return call.use(agent::steer, {input.id, join(input.words, " ")});
              });
  module.verb("history abort", "Stop a run, in whichever process",
              [](const RunName& name, Call& call) { return call.use(agent::steer, {name.id}); });
}

}  // namespace tenon::runs
