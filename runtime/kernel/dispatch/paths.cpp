// The stage of the road that puts an agent's path arguments to the path rules.

#include "kernel/dispatch/dispatcher.hpp"
#include "kernel/dispatch/rights.hpp"
#include "schema/shape.hpp"
#include "tenon/contracts/path_rules.hpp"

namespace tenon::runtime {

Result<const Entry*> Dispatcher::enforcer_of(std::string_view kind) {
  auto entries = registry_.all(kind);
  std::erase_if(entries, [](const Entry* it) { return it->module->confined || !it->contribution->handler; });
  if (entries.empty()) {
    return fail(Code::unavailable, concat("no module in the host's process contributes a ", kind),
                "Install Tenon again, or take its own modules off modules.workers.");
  }
  // One that is broken is not passed over for another, which might allow more.
  const Entry* chosen = *std::ranges::min_element(entries, {}, [](const Entry* it) {
    return std::pair(it->module->state() == State::disabled, !it->module->is_shipped());
  });
  TENON_CHECK(booter_.boot(*chosen->module));
  return chosen;
}

Result<Json> Dispatcher::call_enforcer(const Entry& entry, const CallPointer& parent, const Json& input) {
  TENON_CHECK(route_of(entry));
  Result<Reply> outcome;
  Origin origin{.parent = parent,
                .frame = parent ? unconfined(parent->frame)
                                : std::make_shared<const Frame>(Frame{.caller = {.transport = "module"}})};
  const auto running = open_call(origin, detail::sink_into(outcome), nullptr);
  running->entry = &entry;
  if (parent) follow_parent(*running);
  enrol(running);
  const std::string text = dump(input);
  const tenon_request request{.size = sizeof(tenon_request), .input = {detail::to_abi(text)}};
  if (const auto invoked = invoke(running, request); !invoked) finish(running, invoked.error());
  running->outlet.wait();
  TENON_CHECK(outcome);
  return std::move(outcome->json);
}

Result<std::string> Dispatcher::judge_paths(const CallPointer& call, const Route& route) {
  // A stand-in's paths are another machine's, which judges them.
  if (!route.takes_paths || call->frame->caller.audience == Audience::staff || call->entry->module->stands_in)
    return {};
  const Json& schema = member(route.descriptor, "inputSchema");
  Json input = call->input;
  host::PathArguments given{.write = !is_true(route.descriptor, "readOnly") &&
                                     !is_true(route.descriptor, "onlyReadsPaths")};
  TENON_CHECK(
      resolve_paths(schema, input, [&](const std::string& path) { return given.paths.emplace_back(path); }));
  if (given.paths.empty()) return {};

  TENON_TRY(judge, enforcer_of(host::path_judge_kind).map_error([&](Error error) {
    error.message = concat("the path rules cannot be applied to ", call->label(), ": ", error.message);
    return error;
  }));
  TENON_TRY(judged, call_enforcer(*judge, call, encode(given)).and_then(decode<std::vector<std::string>>));
  if (judged.size() != given.paths.size()) {
    return fail(Code::internal, concat("module '", judge->module->name, "' did not judge each path"),
                "Report this to its author.");
  }
  auto next = judged.begin();
  TENON_CHECK(resolve_paths(schema, input, [&](const std::string& /*path*/) { return std::move(*next++); }));
  return dump(input);
}

}  // namespace tenon::runtime
