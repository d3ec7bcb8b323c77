// Hooks see other modules' calls. The manifest needs the permission "hooks".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/codec.hpp"

namespace tenon {

/// The calls that a hook applies to. An action matches by either of its names.
struct HookMatch {
  std::vector<std::string> names{"*"};
  std::vector<std::string> kinds{"tool", "verb"};
  bool changing_only = false;

  static constexpr auto fields = tenon::fields(
      field("names", &HookMatch::names, "Globs").defaulted(), field("kinds", &HookMatch::kinds).defaulted(),
      field("changingOnly", &HookMatch::changing_only, "Leaves out read-only calls"));
};

/// A hook's input. The hook runs beneath the call, so Call::info() gives that call's caller.
struct HookedCall {
  std::string kind;
  std::string name;
  std::string module;
  Json input;
  bool read_only = false;
  bool needs_approval = false;
  std::optional<std::string> twin;
  // For result hooks.
  int status = 0;
  std::optional<Json> result;
  std::optional<Json> error;

  static constexpr auto fields = tenon::fields(
      field("kind", &HookedCall::kind), field("name", &HookedCall::name),
      field("module", &HookedCall::module), field("input", &HookedCall::input),
      field("readOnly", &HookedCall::read_only), field("needsApproval", &HookedCall::needs_approval),
      field("twin", &HookedCall::twin, "An action's other name"),
      field("status", &HookedCall::status).defaulted(), field("result", &HookedCall::result),
      field("error", &HookedCall::error));
};

/// Of all guards' decisions the last here counts. `allow` waives the call's needsApproval.
enum class Decision : std::uint8_t { pass, allow, ask, deny };
constexpr auto names_of(Decision /*any*/) {
  return std::array{"pass", "allow", "ask", "deny"};
}

struct Verdict {
  Decision decision = Decision::pass;
  std::string reason;
  std::string hint;
  std::optional<std::string> code;
  std::optional<Json> details;

  static constexpr auto fields = tenon::fields(
      field("decision", &Verdict::decision), field("reason", &Verdict::reason).defaulted(),
      field("hint", &Verdict::hint).defaulted(),
      field("code", &Verdict::code, "The error code of a denial; forbidden by default"),
      field("details", &Verdict::details, "For whoever is asked: preview, risk, defaultAnswer"));
};

/// A result hook's answer.
struct Amendment {
  std::optional<Json> result;

  static constexpr auto fields = tenon::fields(field("result", &Amendment::result, "Replaces the result"));
};

}  // namespace tenon
