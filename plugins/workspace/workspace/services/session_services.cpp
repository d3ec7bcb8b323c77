#include "rules/revision.hpp"
#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

void tell_listeners(const Instance& instance, std::string_view kind, const Session& concerned) {
  const auto listeners = instance.use(host::contributions, {std::string(kind)});
  for (const Json& listener : listeners.value_or(std::vector<Json>())) {
    const auto told = instance.call<void>(kind, text_of(listener, "name"), SessionId{concerned.id()},
                                          {.module = std::string(text_of(listener, "module"))});
    if (!told && !told.error().has_reason(host::shutting_down)) instance.log_warning(told.error().message);
  }
}

void close_session(const Instance& instance, Session& ended, const Json& context) {
  tell_listeners(instance, session_end_kind, ended);
  ended.end(instance, context);
}

void pause_session(const Instance& instance, const Paused& paused) {
  tell_listeners(instance, session_pause_kind, *paused.session);
  const Paused ended = paused.session->pause(instance, paused.context)
                           ? instance.state<Sessions>().exchange_paused(paused)
                           : paused;
  if (ended.session) close_session(instance, *ended.session, ended.context);
}

/// The thread's paused session, or else a new one.
Result<std::shared_ptr<Session>> session_for(const Opening& opening, const Call& call) {
  if (!opening.thread) return Sessions::create(call, opening.only);
  if (!opening.keep || opening.draft || opening.trial || opening.only)
    return fail_at("/thread", "a thread's session needs `keep`, and is no draft or trial",
                   "Leave `thread` out.");
  const Paused paused = call.state<Sessions>().exchange_paused({});
  if (paused.session && paused.thread == *opening.thread &&
      Sessions::is_current(call, *paused.session).value_or(false))
    return paused.session;
  if (paused.session) close_session(call.instance(), *paused.session, paused.context);
  return Sessions::create(call);
}

Result<Opened> open_session(const Opening& opening, Call& call) {
  TENON_TRY(made, session_for(opening, call));
  Json context = call.info().context;
  if (!context.is_object()) context = Json::object();
  context.erase(std::string(context_key));
  const auto begun = made->begin(opening, call);
  if (!begun && opening.thread) close_session(call.instance(), *made, context);
  TENON_CHECK(begun);
  const auto on_release = [&instance = call.instance(), ended = made, context,
                           thread = opening.thread](bool /*succeeded*/) {
    thread ? pause_session(instance, {ended, *thread, context}) : close_session(instance, *ended, context);
  };
  TENON_TRY(handle, call.hold(made, {.for_caller = true}, on_release));
  return Opened{handle, made->id()};
}

Result<SessionId> identify_session(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return SessionId{current->id()};
}

Result<std::vector<Changed>> list_changes(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return current->changes();
}

Result<Revision> give_revision(const Surveying& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  Revision found{.session = current->id(), .files = digest_of_sources(current->layout(), input)};
  if (const auto keeper = current->keeper()) {
    const auto locked = keeper->lock();
    keeper->note_closings();
    // What is written to an open file passes no gate.
    if (!keeper->writes_a_source()) found.changes = keeper->count();
  }
  return found;
}

Result<Diff> give_diff(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return current->diff();
}

Result<> refresh_files(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return current->virtual_files().synchronise(call, true);
}

}  // namespace

void add_session_services(Module& module) {
  module.service(open, open_session).read_only();
  module.service(session, identify_session).read_only();
  module.service(changes, list_changes).read_only();
  module.service(revision, give_revision).read_only();
  module.service(diff, give_diff).read_only();
  module.service(refresh, refresh_files);
}

}  // namespace tenon::workspace
