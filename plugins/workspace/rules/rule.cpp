#include "rules/rule.hpp"

#include "disk/exact.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view glob_marks = "*?[]{}\\";

bool is_plain(std::string_view text) {
  return text.find_first_of(glob_marks) == std::string_view::npos;
}

std::string glob_for(std::string_view text) {
  std::string glob;
  for (const char letter : text)
    glob += glob_marks.find(letter) == std::string_view::npos ? concat(letter) : concat('\\', letter);
  return glob;
}

void add_anchored(Rules& rules, std::string base, std::string_view pattern, const Ruling& ruling) {
  // Frameworks give files such names as [id].tsx.
  if (contains(pattern, "[") && !contains(pattern, "*"))
    rules.push_back(Rule::exact(normal_path(base, pattern), ruling));
  std::vector<std::string_view> names;
  for (const auto name : split(pattern, '/')) {
    if (name.empty() || name == ".") continue;
    if (names.empty() && is_plain(name)) {
      base = name == ".." ? std::string(parent_of(base)) : child_of(base, name);
    } else {
      names.push_back(name);
    }
  }
  while (!names.empty() && names.back() == "**") names.pop_back();
  if (names.empty()) return rules.push_back(Rule::exact(base, ruling));
  const std::string name(names.back());
  names.pop_back();
  rules.emplace_back(std::move(base), join(names, "/"), name, ruling);
}

}  // namespace

Rule Rule::exact(std::string_view path, Ruling ruling) {
  Rule rule(std::string(parent_of(path)), "", leaf_of(path), std::move(ruling));
  rule.plain_ = true;
  return rule;
}

Rule::Rule(std::string base, std::string between, std::string name, Ruling ruling)
    : base_(std::move(base)),
      between_(std::move(between)),
      name_(std::move(name)),
      ruling_(std::move(ruling)),
      folders_(between_),
      plain_(is_plain(name_)),
      ending_(name_.substr(name_.find_last_of(glob_marks) + 1)) {}

bool Rule::applies_in(std::string_view folder) const {
  if (between_.empty()) return folder == base_;
  if (!lies_in(folder, base_) || (floats() && in_git_folder(folder, base_) && !contains(between_, ".git")))
    return false;
  return between_ == "**" || folders_.matches(below(folder, base_));
}

bool Rule::fits(std::string_view name) const {
  return plain_ ? name == name_ : name.ends_with(ending_) && name_matches(name_, name);
}

bool Rule::covers(std::string_view path) const {
  const std::string lowered = any_case_ ? lower_case(path) : std::string();
  if (any_case_) path = lowered;
  if (!lies_in(path, base_)) return false;
  if (name_.empty()) return true;
  for (; path.size() > base_.size(); path = parent_of(path)) {
    if (fits(path.substr(path.rfind('/') + 1)) && applies_in(parent_of(path))) return true;
  }
  return false;
}

Rule Rule::moved_to(std::string base) const {
  Rule moved = *this;
  moved.base_ = std::move(base);
  return moved;
}

Rule Rule::in_any_case() const {
  Rule lowered(lower_case(base_), lower_case(between_), lower_case(name_), ruling_);
  lowered.plain_ = plain_;
  lowered.any_case_ = true;
  return lowered;
}

std::string Rule::glob() const {
  return child_of(child_of(child_of(glob_for(base_), between_), plain_ ? glob_for(name_) : name_), "**");
}

const Ruling* strictest(const Rules& rules, std::string_view path, const Owners& unlock) {
  const Ruling* found = nullptr;
  for (const Rule& rule : rules) {
    const Ruling& ruling = rule.ruling();
    if (found != nullptr && ruling.access <= found->access) continue;
    if (ruling.access == Access::verb_only && has(unlock, ruling.owner)) continue;
    if (rule.covers(path)) found = &ruling;
  }
  return found;
}

const Ruling* forbidding_link(const Rules& rules, std::string_view path) {
  const auto found =
      std::ranges::find_if(rules, [&](const Rule& rule) { return lies_in(rule.base(), path); });
  return found != rules.end() ? &found->ruling() : nullptr;
}

Result<> add_pattern(Rules& rules, const Ruling& ruling, const std::string& root, const std::string& home) {
  if (ruling.pattern.starts_with('!') || ruling.pattern.find('\0') != std::string::npos) {
    return fail(
        Code::validation, concat(ruling.origin, ": '", ruling.pattern, "' is no path pattern"),
        "Rules have no exceptions: list what they should cover. Write \\! for a name that starts with !.");
  }
  for (const std::string& pattern : expand_braces(ruling.pattern)) {
    const std::string_view names = trim(pattern, "/");
    if (pattern == "~" || pattern.starts_with("~/")) {
      add_anchored(rules, home, pattern.substr(1), ruling);
    } else if (pattern.starts_with('/') && lies_in(pattern, root)) {
      add_anchored(rules, root, below(pattern, root), ruling);
    } else if (pattern.starts_with('/')) {
      // As in .gitignore, /build is at the project's top. Where the project has none, it may be the host's.
      add_anchored(rules, root, pattern, ruling);
      if (!stamp_of(child_of(root, split(names, '/').front()))) add_anchored(rules, "/", pattern, ruling);
    } else if (contains(names, "/") || names == "." || names == ".." || names == "**") {
      add_anchored(rules, root, pattern, ruling);
    } else if (!names.empty()) {
      rules.emplace_back(root, "**", std::string(names), ruling);
      if (contains(names, "[")) rules.emplace_back(root, "**", glob_for(names), ruling);
    }
  }
  return {};
}

std::string with_home(std::string_view path, const std::string& home) {
  return path == "~" || path.starts_with("~/") ? concat(home, path.substr(1)) : std::string(path);
}

}  // namespace tenon::workspace
