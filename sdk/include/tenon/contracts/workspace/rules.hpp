// Which rule decides on a path.
#pragma once

#include "tenon/call.hpp"

namespace tenon::workspace {

/// From loosest to strictest. Of the rules that cover a path, the strictest decides.
enum class Access : std::uint8_t { writable, memory, verb_only, read_only, hidden, outside };
constexpr auto names_of(Access /*any*/) {
  return std::array{"writable", "memory", "verb_only", "read_only", "hidden", "outside"};
}

/// A contribution of this kind is plain data: a PathRule.
inline constexpr std::string_view path_rule_kind = "pathRule";

struct PathRule {
  std::string path;
  Access access = Access::read_only;
  std::string hint;
  static constexpr auto fields = tenon::fields(
      field("path", &PathRule::path, "A pattern, as in the setting workspace.readOnly").not_empty(),
      field("access", &PathRule::access, "verb_only, read_only or hidden").defaulted(),
      field("hint", &PathRule::hint, "What to do instead").defaulted());
};

/// Verb-only paths belong to the module that declares them, and `.git` to this name. `unlock` lists owners.
inline constexpr std::string_view git_owner = "git";

struct Question {
  std::string path;
  bool write = false;
  static constexpr auto fields =
      tenon::fields(field("path", &Question::path), field("write", &Question::write));
};

struct Decision {
  std::string path;
  bool allowed = false;
  Access access = Access::outside;
  std::string rule;
  std::string origin;
  std::string reason;
  std::string hint;
  std::optional<std::string> real_path;
  static constexpr auto fields = tenon::fields(
      field("path", &Decision::path, "With links followed"), field("allowed", &Decision::allowed),
      field("access", &Decision::access), field("rule", &Decision::rule, "The pattern that decides"),
      field("origin", &Decision::origin, "FILE:LINE, default, or module NAME"),
      field("reason", &Decision::reason, "Why it is refused"), field("hint", &Decision::hint),
      field("realPath", &Decision::real_path, "Where it is on the host, if allowed. It need not exist"));

  /// The error for one that is not allowed.
  Error refusal() const {
    return {access >= Access::hidden ? Code::forbidden : Code::read_only, reason, hint};
  }
};

/// A refusal is a result here, not an error.
inline constexpr Service<Question, Decision> decide{"workspace.decide", "Which rule decides on a path"};

}  // namespace tenon::workspace
