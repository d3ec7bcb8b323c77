#include "kernel/dispatch/rights.hpp"

namespace tenon::runtime {
namespace {

Result<> narrow(Caller& caller, const Narrowing& wanted, const Module* maker) {
  const char* widened = nullptr;
  if (wanted.audience && *wanted.audience != caller.audience && *wanted.audience != Audience::agent)
    widened = "audience";
  if (wanted.lane && *wanted.lane != caller.lane && caller.lane != Lane::both) widened = "lane";
  if (wanted.customer_facing == true && !caller.customer_facing) widened = "customerFacing";
  if (wanted.assume_yes == true && !caller.assume_yes) widened = "assumeYes";
  if (widened != nullptr) {
    return fail(Code::forbidden, concat("a nested call cannot widen its caller's ", widened),
                "Leave it out: rights only narrow.");
  }
  if (wanted.identity && maker != nullptr && !maker->manifest().may_assert_identity) {
    return fail(Code::forbidden, concat("module '", maker->name, "' may not assert an identity"),
                R"(Add "permissions": {"assertIdentity": true} to its manifest.)");
  }
  caller.audience = wanted.audience.value_or(caller.audience);
  caller.lane = wanted.lane.value_or(caller.lane);
  caller.customer_facing = wanted.customer_facing.value_or(caller.customer_facing);
  caller.assume_yes = wanted.assume_yes.value_or(caller.assume_yes);
  caller.transport = wanted.transport.value_or(caller.transport);
  if (wanted.identity) caller.identity = wanted.identity;
  return {};
}

/// An offer is narrower with fewer modules, and with more kinds that it holds for.
bool lies_within(const Json& inner, const Json& outer) {
  const auto includes = [](const Json& all, const Json& some) {
    return all.is_array() && some.is_array() &&
           std::ranges::all_of(some, [&](const Json& it) { return has(all, it); });
  };
  return inner == outer || (includes(member(outer, "modules"), member(inner, "modules")) &&
                            is_true(inner, "own") <= is_true(outer, "own") &&
                            includes(member(inner, "kinds"), member(outer, "kinds")));
}

Result<> check_reach(const Entry& entry, const Module* maker) {
  const auto kind = entry.kind();
  if (kind == "tool" || kind == "verb" || (maker != nullptr && maker->is_host())) return {};
  if (maker == nullptr) {
    if (entry.module->is_host()) return {};
    return fail(Code::forbidden, concat("the ", kind, " '", entry.name, "' is only for modules"),
                "Call a tool or a verb.");
  }
  if (kind == "service") {
    const auto provides = [&](const Need& need) { return need.module->name == entry.module->name; };
    if (entry.module->is_host() || entry.module == maker || std::ranges::any_of(maker->needs, provides))
      return {};
    return fail(Code::forbidden,
                concat("module '", maker->name, "' may not use the service '", entry.name, "'"),
                concat("Add \"", entry.module->name, "\" to \"requires\" in its manifest."));
  }
  if (kind == "hook" || kind == "agentsMd" || kind == "roHint") {
    return fail(Code::forbidden, concat("only the host calls a contribution of the kind ", kind),
                "Use the host's services, in tenon/contracts/host.hpp.");
  }
  if (lists(maker->manifest().consumes, kind)) return {};
  return fail(Code::forbidden,
              concat("module '", maker->name, "' may not call the ", kind, " '", entry.name, "'"),
              concat("Add \"", kind, "\" to \"consumes\" in its manifest."));
}

}  // namespace

Result<Frame> derive_frame(const Frame& parent, const CallOptions& options, const Module* maker) {
  Frame frame = parent;
  if (options.caller) {
    TENON_CHECK(narrow(frame.caller, *options.caller, maker));
    frame.typed = false;
    ++frame.derivations;
  }
  if (options.context) {
    if (!options.context->is_object())
      return fail(Code::validation, "a run context must be an object", "Pass an object.");
    frame.context.merge_patch(*options.context);
    const Json& offer = member(parent.context, host::offer_key);
    if (!offer.is_null() && !lies_within(member(frame.context, host::offer_key), offer)) {
      return fail(Code::forbidden, "a nested call cannot widen what its caller is offered",
                  "Leave \"offer\" out of its run context.");
    }
  }
  return frame;
}

std::shared_ptr<const Frame> unconfined(std::shared_ptr<const Frame> frame) {
  if (!frame->caller.permissions) return frame;
  auto freed = std::make_shared<Frame>(*frame);
  freed->caller.permissions.reset();
  return freed;
}

Result<> check_rights(const Entry& entry, const Caller& caller, const Module* maker) {
  TENON_CHECK(check_reach(entry, maker));
  const Contribution& it = *entry.contribution;
  if (may_use(caller, it)) return {};
  const auto refuse = [&](std::string_view why, const char* hint) {
    return fail(Code::forbidden, concat("the ", it.kind, " '", entry.name, "' is ", why), hint);
  };
  if (it.audience == Audience::staff && caller.audience != Audience::staff) {
    return refuse("for staff only", "Ask a person to run it.");
  }
  if (it.audience == Audience::agent && caller.audience != Audience::agent) {
    return refuse("for agents only", "Run it as an agent, such as from the sandbox.");
  }
  if (it.customer_facing && !caller.customer_facing) {
    return refuse("customer-facing, and this run is not", "Use an internal tool.");
  }
  return refuse(concat("only for the ", name_of(it.lane), " lane"), "Use one of those listed for this run.");
}

}  // namespace tenon::runtime
