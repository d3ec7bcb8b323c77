// Spares a person the question about a call that could only fail.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon {

/// `rehearse` gives the error that the call would, and must change nothing. `verb` is the tool's twin, if it
/// has one.
template <class Input, class Rehearse>
void fail_before_asking(Module& module, const std::string& tool, Rehearse rehearse,
                        const std::string& verb = {}) {
  const auto guard = [rehearse](const HookedCall& hooked, Call& call) -> Result<Verdict> {
    const Caller caller = call.info().caller;
    if (caller.assume_yes || (hooked.kind == "verb" && caller.audience == Audience::staff)) return Verdict();
    const Result<> rehearsed =
        decode<Input>(hooked.input).and_then([&](const Input& input) { return rehearse(input, call); });
    if (rehearsed) return Verdict();
    const Error& error = rehearsed.error();
    return Verdict{Decision::deny, error.message, error.hint, std::string(name_of(error.code))};
  };
  const HookMatch match = verb.empty() ? HookMatch{.names = {tool}, .kinds = {"tool"}}
                                       : HookMatch{.names = {tool, verb}, .kinds = {"tool", "verb"}};
  module.guard(concat(tool, " can apply"), match, guard).set("timeoutMs", 60'000);
}

}  // namespace tenon
