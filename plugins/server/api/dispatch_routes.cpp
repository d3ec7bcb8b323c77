#include "relay.hpp"
#include "tenon/support/verb_paths.hpp"

namespace tenon::api {
namespace {

Result<> start_dispatch(Dispatch wanted, const server::Request& request, const Pending& call) {
  const bool streamed = contains(request.header("accept"), "text/event-stream");
  if (wanted.interactive && !streamed)
    return fail(Code::validation, "an interactive call needs a stream", "Send `Accept: text/event-stream`.");
  if (wanted.approved && call->info().caller.audience != Audience::staff)
    return fail(Code::forbidden, "an agent cannot approve its own call", "Ask a person to run it.");
  if (wanted.kind == Kind::verb) {
    TENON_TRY(input, with_paths_from(call->instance().start_folder().native(), *call, wanted.name,
                                     std::move(wanted.input)));
    wanted.input = std::move(input);
  }
  relay_call(std::move(wanted), streamed, call);
  return {};
}

void dispatch(Result<Dispatch> wanted, const server::Request& request, const Pending& call) {
  auto started =
      std::move(wanted).and_then([&](Dispatch it) { return start_dispatch(std::move(it), request, call); });
  if (!started) call->finish(std::move(started.error()));
}

template <Kind kind>
void dispatch_by_path(const server::Request& request, const Pending& call) {
  const auto with_input = [&](Json input) {
    return Dispatch{kind, join(split(request.param("name"), '/'), " "), std::move(input)};
  };
  dispatch(json_body(*call).map(with_input), request, call);
}

}  // namespace

void add_dispatch_routes(Module& module) {
  server::route(
      module, "POST /v1/dispatch",
      {.description = "Calls a verb or a tool. With `Accept: text/event-stream` its events are streamed",
       .body_schema = schema_of<Dispatch>(),
       .result_schema = schema_of<Outcome>(Direction::output)},
      [](const server::Request& request, const Pending& call) {
        dispatch(body_as<Dispatch>(*call), request, call);
      });
  server::route(module, "POST /v1/verbs/{name...}",
                {.description = "Calls a verb with the body as its input"}, dispatch_by_path<Kind::verb>);
  server::route(module, "POST /v1/tools/{name}", {.description = "Calls a tool with the body as its input"},
                dispatch_by_path<Kind::tool>);
}

}  // namespace tenon::api
