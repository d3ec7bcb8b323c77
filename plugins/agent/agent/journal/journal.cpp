#include "journal/journal.hpp"

#include "common/changes.hpp"
#include "journal/keys.hpp"
#include "journal/tables.hpp"

namespace tenon::agent {

Journal::Journal(const Call& call, db::Lease& claim, std::string run, State state)
    : call_(call),
      claim_(claim),
      run_(std::move(run)),
      listeners_(call.use(host::contributions, {std::string(listener_kind)}).value_or(std::vector<Json>())),
      state_(std::move(state)) {}

Result<> Journal::record(Json event, Recording how) {
  call_.state<SecretMask>().hide_within(event);
  const std::scoped_lock lock(mutex_);
  event["runId"] = run_;
  event["seq"] = text_of(event, "type") == "runStarted" ? 1 : state_.progress.last_seq + 1;
  event["time"] = now_ms();
  db::Batch batch{std::move(how.beside), how.durable};
  // What stands beside an event is the state of a run or of an approval.
  if (!batch.statements.empty()) batch.notices = {changes::notice(changes::Topic::runs)};
  // A new run takes the next number.
  if (text_of(event, "type") == "runStarted") batch.locks = {"agent run numbers"};
  batch.statements.push_back(
      {"INSERT INTO agent_events VALUES ($1, $2, $3)", {run_, event["seq"], dump(event)}});
  if (const auto written = claim_.write(std::move(batch)); !written) {
    return fail(written.error().code, concat("cannot write the journal: ", written.error().message),
                written.error().hint);
  }
  state_.apply(event);
  call_.emit(event);
  // The module's own calls, so that a cancellation does not end them.
  const Instance& own = call_.instance();
  for (const Json& listener : listeners_) {
    if (listener.contains("types") && !has(listener["types"], event["type"])) continue;
    const std::string module(text_of(listener, "module"));
    const auto heard = own.call<void>(listener_kind, text_of(listener, "name"), event,
                                      {.module = module, .timeout_ms = 5000});
    if (!heard) own.log_warning("the listener of module '", module, "' failed: ", heard.error().message);
  }
  return {};
}

void Journal::show(Json event) const {
  event["runId"] = run_;
  call_.emit(event);
}

db::Statement set_status(const std::string& run, Status status) {
  return {"UPDATE agent_runs SET status = $2 WHERE id = $1", {run, name_of(status)}};
}

}  // namespace tenon::agent
