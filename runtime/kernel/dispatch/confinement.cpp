// The stage of the road that keeps a confined module from doing through others what it may not do itself.

#include "kernel/boot/permissions.hpp"
#include "kernel/dispatch/dispatcher.hpp"
#include "kernel/dispatch/rights.hpp"
#include "tenon/support/permissions.hpp"

namespace tenon::runtime {
namespace {

bool serves_confined(const Entry& entry, const Route& route) {
  const auto& document = entry.module->document();
  return is_true(route.descriptor, "servesConfined") || (document && is_true(*document, "servesConfined"));
}

}  // namespace

Result<> Dispatcher::confine(CallState& call, const Module& maker) {
  if (maker.confined) {
    TENON_TRY(own, permissions_.of(maker));
    auto narrowed = std::make_shared<Frame>(*call.frame);
    auto& permissions = narrowed->caller.permissions;
    permissions = permissions ? intersect(*permissions, *own) : *own;
    call.frame = std::move(narrowed);
  }
  const Caller& caller = call.frame->caller;
  const Entry& entry = *call.entry;
  const Module& callee = *entry.module;
  // A trusted module that has let a confined caller in answers for its own calls.
  if (!caller.permissions || (!maker.confined && !maker.is_host()) || (&callee == &maker && maker.confined))
    return {};

  const auto refuse = [&](std::string_view why) {
    return fail(Code::forbidden, concat("a confined module may not call the ", call.label(), ": ", why),
                "The user can trust the calling module in full, under modules.inProcess.");
  };
  if (callee.is_host()) {
    if (entry.kind() != "service" || entry.name == host::mask.name) return refuse("it is the host's own");
    return entry.name == host::agents_md.name ? permit_path(caller, permissions_.root().native(), false)
                                              : Result<>();
  }
  if (maker.is_host() && entry.kind() != "tool" && entry.kind() != "verb") {
    call.frame = unconfined(std::move(call.frame));
    return {};
  }
  TENON_TRY(route, route_of(entry));
  if (serves_confined(entry, *route)) return {};
  if (!callee.confined) return refuse(concat("module '", callee.name, "' is not confined"));
  TENON_TRY(theirs, permissions_.of(callee));
  const std::string more = excess(*theirs, *caller.permissions);
  return more.empty() ? Result<>()
                      : refuse(concat("module '", callee.name, "' may ", more, ", and its caller may not"));
}

}  // namespace tenon::runtime
