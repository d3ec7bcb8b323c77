#include "relay.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/internal/verb_paths.hpp"

namespace tenon::api {
namespace {

/// A person's paths start where the server did. An agent's pass the path rules.
Result<> resolve_verb_paths(const Call& call, Dispatch& wanted) {
  const auto resolve = [&](const Json& question) -> Result<Reply> {
    const std::string path(text_of(question, "path"));
    const auto start = call.instance().start_folder();
    const std::string whole = path == "." ? start : start / path;
    if (call.info().caller.audience == Audience::staff) return Reply{Json::object({{"path", whole}})};
    return workspace::resolve_argument(call, whole, is_true(question, "write"));
  };
  TENON_TRY(
      resolved,
      call.call({.kind = "service",
                 .name = std::string(host::resolve_paths.name),
                 .input = encode(host::VerbInput{.input = std::move(wanted.input), .verb = wanted.name}),
                 .on_question = resolve}));
  wanted.input = std::move(resolved.json);
  return {};
}

Result<> start_dispatch(Dispatch wanted, const server::Request& request, const Pending& call) {
  const bool streamed = contains(request.header("accept"), "text/event-stream");
  if (wanted.interactive && !streamed)
    return fail(Code::validation, "an interactive call needs a stream", "Send `Accept: text/event-stream`.");
  if (wanted.approved && call->info().caller.audience != Audience::staff)
    return fail(Code::forbidden, "an agent cannot approve its own call", "Ask a person to run it.");
  if (wanted.kind == Kind::verb) TENON_CHECK(resolve_verb_paths(*call, wanted));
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
