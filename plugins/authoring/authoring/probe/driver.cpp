// A module that requires the one being checked, and calls it along the host's usual road.
#include <atomic>
#include <future>

#include "notes.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/tenon.hpp"
#include "trial.hpp"

namespace tenon::authoring::probe {
namespace {

/// A call that runs longer is cancelled. That is no fault.
constexpr std::chrono::seconds patience{1};
/// A little more than the host gives a deferred handler.
constexpr std::chrono::seconds time_to_stop{3};
constexpr int most_slow_calls = 2;

constexpr const char* stop_in_time =
    "Finish every call, and soon after it is cancelled: use call.proceed() or on_cancel while it waits or "
    "loops.";

struct Attempt {
  bool reached = false;
  bool slow = false;
  bool faulty = false;
};

/// What the witness and the module sent during one call.
struct Seen {
  std::atomic<tenon_call> id = 0;
  std::atomic<bool> entered = false;
  std::atomic<bool> finished = false;
  std::atomic<bool> bad_event = false;
};

std::string shortened(const Json& input) {
  constexpr std::size_t longest = 200;
  const std::string text = dump(input);
  return text.size() <= longest ? text : concat(utf8_prefix(text, longest), "... (", text.size(), " bytes)");
}

/// Whether it found a fault.
bool judge(const Result<Reply>& outcome, const Seen& seen, const std::string& what, const char* check) {
  if (seen.entered && !seen.finished) {
    note(word::fault, "cancellation", concat(what, ": the call was never finished"), stop_in_time);
  } else if (seen.bad_event) {
    note(word::fault, check, concat(what, ": it sent an event that is no JSON object with a type"),
         R"(Send events such as {"type": "progress", "message": "..."}.)");
  } else if (!outcome && outcome.error().code == Code::internal) {
    note(word::fault, check, concat(what, ": ", outcome.error().message),
         "Answer with a valid result or with an error other than `internal`, or narrow the input schema.");
  } else {
    return false;
  }
  return true;
}

Attempt attempt(Call& call, const Trial& trial, const Json& input, bool cancel_at_once) {
  const char* check = cancel_at_once ? "cancellation" : "arguments";
  const std::string what =
      concat(cancel_at_once ? "cancelling " : "calling ", trial.label, " with ", shortened(input));
  note(word::doing, check, what);

  Seen seen;
  Request request{
      .kind = trial.kind, .name = trial.name, .input = input, .options = {.module = trial.module}};
  request.wants_text = trial.kind == "verb";
  if (trial.as_agent) request.options.caller = Narrowing{.audience = Audience::agent};
  request.on_start = [&](tenon_call id) { seen.id = id; };
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    const auto type = text_of(event, "type");
    if (type.empty()) seen.bad_event = true;
    if (type == finished_event) seen.finished = true;
    if (type != entered_event) return;
    seen.entered = true;
    if (cancel_at_once) call.cancel(seen.id);
  };
  auto running = std::async(std::launch::async, [&] { return call.call(std::move(request)); });

  const bool slow = running.wait_for(patience) == std::future_status::timeout;
  std::future<void> cancelling;
  if (slow) {
    note(word::doing, "cancellation", concat(what, ", and cancelling it"));
    // The module's own callback runs within this, and may hang too.
    cancelling = std::async(std::launch::async, [&] { call.cancel(seen.id); });
    if (running.wait_for(time_to_stop) == std::future_status::timeout ||
        cancelling.wait_for(time_to_stop) == std::future_status::timeout) {
      note(word::fault, "cancellation", concat(what, ": it hangs, and ignores its cancellation"),
           stop_in_time);
      note(word::end);
      ::_exit(0);
    }
  }
  const auto outcome = running.get();
  if (!trial.witnessed && (outcome || !outcome.error().has_reason(invalid_value))) {
    seen.entered = seen.finished = true;
    note(word::reached);
  }
  if (!trial.witnessed && !outcome && outcome.error().has_reason(host::ignored_cancellation)) {
    note(word::fault, "cancellation", concat(what, ": it hangs, and ignores its cancellation"),
         "While it waits or loops, have it look whether its call is cancelled.");
    return {true, slow, true};
  }
  return {seen.entered, slow, judge(outcome, seen, what, check)};
}

Result<> run_trial(const Trial& trial, Call& call) {
  bool cancelled_one = false;
  int slow_calls = 0;
  for (const Json& input : trial.inputs) {
    const Attempt made = attempt(call, trial, input, false);
    if (made.faulty) break;
    // The inputs that follow show whether it still works after a cancellation.
    if (trial.witnessed && made.reached && !std::exchange(cancelled_one, true) &&
        attempt(call, trial, input, true).faulty)
      break;
    if (made.slow && ++slow_calls == most_slow_calls) break;
  }
  note(word::doing, "shutdown", concat("shutting down after the calls to ", trial.label));
  if (!trial.witnessed) note(word::end);
  return {};
}

}  // namespace
}  // namespace tenon::authoring::probe

TENON_MODULE(module) {
  using namespace tenon;
  using namespace tenon::authoring::probe;
  module.verb(std::string(driver_verb), "Call one contribution with each input", run_trial);
  module.verb("check-driver list", "List the contributions of a kind",
              [](const host::Kind& kind, Call& call) { return call.use(host::contributions, kind); });
  module.tool(std::string(driver_tool), "Do nothing",
              [](const Json& /*input*/, Call& /*call*/) -> Result<> { return {}; });
}
