#include "rules/revision.hpp"
#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

void close_session(const Instance& instance, Session& ended, const Json& context) {
  const auto listeners = instance.use(host::contributions, {std::string(session_end_kind)});
  for (const Json& listener : listeners.value_or(std::vector<Json>())) {
    const auto told = instance.call<void>(session_end_kind, text_of(listener, "name"), SessionId{ended.id()},
                                          {.module = std::string(text_of(listener, "module"))});
    if (!told && !told.error().has_reason(host::shutting_down)) instance.log_warning(told.error().message);
  }
  ended.end(instance, context);
}

Result<Opened> open_session(const Opening& opening, Call& call) {
  TENON_TRY(made, Sessions::create(call, opening.only));
  TENON_CHECK(made->begin(opening, call));
  Json context = call.info().context;
  if (!context.is_object()) context = Json::object();
  context.erase(std::string(context_key));
  const auto on_release = [&instance = call.instance(), ended = made, context](bool /*succeeded*/) {
    close_session(instance, *ended, context);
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
