#include <stdexcept>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

Result<Verdict> decide(const HookedCall& hooked, Call& call) {
  const auto how = text_of(call.instance().setting("guard"), "does", "pass");
  if (how == "throw") throw std::runtime_error("guard bug");
  if (how == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  if (how == "nest") TENON_CHECK(call.call("tool", "probe_echo"));
  return Verdict{enum_named<Decision>(how).value_or(Decision::pass), concat("the guard saw ", hooked.name),
                 "Do less.", std::nullopt, Json{{"risk", "high"}}};
}

Result<Amendment> observe(const HookedCall& hooked, Call& call) {
  const auto how = text_of(call.instance().setting("guard"), "result");
  if (how == "throw") throw std::runtime_error("hook bug");
  call.log_warning("ended ", hooked.name, " with ",
                   hooked.error ? text_of(*hooked.error, "code") : "a result");
  return how == "redact" ? Amendment{Json("redacted")} : Amendment{};
}

}  // namespace

TENON_MODULE(module) {
  module.guard("gate", {.names = {"probe_echo", "probe_change"}, .kinds = {"tool"}}, decide)
      .set("timeoutMs", 1500);
  module.result_hook("watch", {.names = {"probe_echo", "probe_throw"}}, observe);
  module.result_hook("censor", {.names = {"probe_report"}}, observe).set("required", true);
}
