#include "rules/rule.hpp"

#include <set>

#include "common/unicode_forms.hpp"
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

bool has_folder_among(std::string_view relative, std::initializer_list<std::string_view> names) {
  for (auto end = relative.find('/'); end != std::string_view::npos; end = relative.find('/')) {
    if (has(names, relative.substr(0, end))) return true;
    relative.remove_prefix(end + 1);
  }
  return false;
}

std::string without_stray_spaces(std::string_view pattern) {
  std::string kept;
  std::size_t name_end = 0;  // Of `kept` without the spaces that it ends in.
  for (const char letter : pattern) {
    const bool divides = contains("/{,}", std::string_view(&letter, 1));
    const bool is_space = contains(" \t\r\n", std::string_view(&letter, 1));
    if (divides) kept.resize(name_end);
    if (!is_space || (!kept.empty() && !contains("/{,", kept.substr(kept.size() - 1)))) kept += letter;
    if (!is_space) name_end = kept.size();
  }
  return kept.substr(0, name_end);
}

/// All that its writer may have meant by a pattern, which includes what it says.
std::set<std::string> readings_of(const std::string& pattern) {
  std::set<std::string> readings{pattern};
  const auto also = [&](auto reread) {
    for (const std::string& known : std::set(readings)) readings.insert(reread(known));
  };
  // Macs save names in another Unicode form, and what is pasted has spaces that nobody sees.
  if (std::ranges::any_of(pattern, [](unsigned char byte) { return byte >= 0x80; })) {
    also([](const std::string& it) {
      return in_unicode_form(it, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
    });
    also([](const std::string& it) { return in_unicode_form(it, UTF8PROC_COMPOSE); });
    also([](const std::string& it) { return in_unicode_form(it, UTF8PROC_DECOMPOSE); });
  }
  also(without_stray_spaces);
  // As on Windows, unless a backslash keeps a bracket or the like.
  also([](std::string it) {
    for (auto at = it.find('\\'); at != std::string::npos && it.find("\\]") == std::string::npos;
         at = it.find('\\'))
      it[at] = '/';
    return it.starts_with("/!") ? std::string() : it;
  });
  // Frameworks give files and folders such names as [id].tsx.
  also([](const std::string& it) {
    std::string literal;
    for (const char letter : it)
      literal += (letter == '[' || letter == ']') && !literal.ends_with('\\') ? concat('\\', letter)
                                                                              : concat(letter);
    return literal;
  });
  also([](const std::string& it) { return it.starts_with("$HOME/") ? '~' + it.substr(5) : it; });
  return readings;
}

/// Those who come from a Mac or from Windows are not used to minding the case. Each of the pattern's first
/// names that does not exist becomes the one that differs from it in case alone.
std::string as_on_disk(std::string_view pattern, std::string folder) {
  std::vector<std::string> names;
  bool found = true;
  for (const auto written : split(pattern, '/')) {
    std::string& name = names.emplace_back(written);
    found = found && is_plain(name);
    if (found && !stamp_of(child_of(folder, name))) {
      const Entries entries = entries_of(folder).value_or(Entries());
      const auto other = std::ranges::find(entries, lower_case(name),
                                           [](const auto& entry) { return lower_case(entry.first); });
      found = other != entries.end();
      if (found) name = other->first;
    }
    if (name.starts_with("*.")) name = lower_case(name);
    if (!name.empty()) folder = child_of(folder, name);
  }
  return join(names, "/");
}

}  // namespace

bool is_fetched(std::string_view relative) {
  return has_folder_among(relative, {"node_modules", "site-packages", "_deps", ".build"});
}

bool is_a_dependency(std::string_view relative) {
  return is_fetched(relative) || has_folder_among(relative, {"vendor", "deps", "Pods", "bower_components"});
}

Rule Rule::for_any_of(std::span<const std::string_view> names, std::string base, std::string between,
                      Ruling ruling) {
  Rule rule(std::move(base), std::move(between), "*", std::move(ruling));
  rule.names_ = names;
  return rule;
}

bool Rule::passes(std::string_view path) const {
  return lies_in(base_, path) ||
         (floats() && between_ != "**" && lies_in(path, base_) && applies_in(path) && !names_.empty());
}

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
  if (!names_.empty()) return has(names_, name);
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
  lowered.names_ = names_;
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
    if (rule.opens() || (ruling.access == Access::verb_only && has(unlock, ruling.owner))) continue;
    if (!rule.covers(path)) continue;
    // The folders on the way to an open path can be made.
    const auto is_open = [&](const Rule& other) {
      return other.opens() && (other.covers(path) || lies_in(other.base(), path));
    };
    const auto relative = below(path, rule.base());
    if (ruling.yields &&
        (has(unlock, git_owner) || is_a_dependency(relative) || std::ranges::any_of(rules, is_open)))
      continue;
    // A build may clone what it depends on.
    if (rule.floats() && ruling.owner == git_owner && is_fetched(relative)) continue;
    found = &ruling;
  }
  return found;
}

const Ruling* forbidding_link(const Rules& rules, std::string_view path) {
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) { return rule.passes(path); });
  return found != rules.end() ? &found->ruling() : nullptr;
}

Result<> add_pattern(Rules& rules, const Ruling& ruling, const std::string& root, const std::string& home) {
  if (trim(ruling.pattern).starts_with('!') || trim(ruling.pattern).empty() ||
      ruling.pattern.find('\0') != std::string::npos) {
    return fail(
        Code::validation, concat(ruling.origin, ": '", ruling.pattern, "' is no path pattern"),
        "Rules have no exceptions: list what they should cover. Write \\! for a name that starts with !.");
  }
  std::set<std::string> patterns;
  for (const std::string& reading : readings_of(ruling.pattern)) {
    for (std::string& pattern : expand_braces(reading)) {
      if (ruling.access != Access::writable) patterns.insert(as_on_disk(pattern, root));
      patterns.insert(std::move(pattern));
    }
  }
  for (const std::string& pattern : patterns) {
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
    }
  }
  return {};
}

}  // namespace tenon::workspace
