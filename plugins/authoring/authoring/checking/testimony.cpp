#include "checking/testimony.hpp"

#include <cstring>

#include "probe/notes.hpp"

namespace tenon::authoring {
namespace {

std::string cause_of_death(const Finished& finished) {
  const int signal = finished.status - 128;
  if (finished.timed_out) return "it hangs";
  if (signal == SIGALRM) return concat("it hangs for more than ", probe::step_limit.count(), " s");
  const char* name = signal > 0 ? ::sigabbrev_np(signal) : nullptr;
  std::string cause = name != nullptr ? concat("it crashed with SIG", name, " (", ::sigdescr_np(signal), ')')
                                      : concat("it ended the process with status ", finished.status);
  if (const auto last = trim(split(trim(finished.err), '\n').back()); !last.empty())
    cause += concat(", after printing: ", utf8_prefix(last, 300));
  return cause;
}

const char* advice_on_death(Topic topic) {
  if (topic == Topic::arguments)
    return "Handle that input, or narrow the input schema so that it is refused.";
  if (topic == Topic::cancellation)
    return "A call may be cancelled at any moment, also before its handler starts.";
  if (topic == Topic::shutdown)
    return "In destroy, stop and join its threads, and free only what that instance owns.";
  return "Find the cause with `gdb --args tenon module boot`, with the module in TENON_MODULE_PATH.";
}

}  // namespace

Testimony hear(const Chamber& chamber, const Chamber::Outcome& outcome, Report& report) {
  Testimony heard;
  for (const auto line : split(outcome.notes, '\n')) {
    const auto parts = split(line, '\t');
    if (parts.size() < 4) continue;
    if (parts[0] == probe::word::reached) ++heard.calls;
    if (parts[0] == probe::word::end) heard.ended = true;
    const auto topic = enum_named<Topic>(parts[1]);
    if (!topic) continue;
    report.ran(*topic);
    if (parts[0] == probe::word::doing) {
      heard.topic = *topic;
      heard.doing = parts[2];
    } else {
      report.fault(*topic, chamber.outside_view(parts[2]), std::string(parts[3]));
      heard.found_fault = true;
    }
  }
  report.calls += heard.calls;

  const Finished& finished = outcome.finished;
  auto answer = parse_json(finished.out);
  if (!finished.timed_out && finished.status <= 2 && (answer || heard.ended)) {
    heard.answer = std::move(answer).value_or(Json());
    return heard;
  }
  report.fault(heard.topic, chamber.outside_view(concat(heard.doing, ": ", cause_of_death(finished))),
               advice_on_death(heard.topic));
  heard.found_fault = true;
  return heard;
}

}  // namespace tenon::authoring
