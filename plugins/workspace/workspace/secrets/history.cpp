#include "secrets/history.hpp"

#include "common/git_history.hpp"
#include "disk/paths.hpp"
#include "secrets/secret.hpp"

namespace tenon::workspace {
namespace {

using Words = std::vector<std::string>;

/// As patterns of git's, from the top of the work tree.
Words patterns_of(const Rules& rules, const std::string& work_tree) {
  Words patterns;
  for (const Rule& rule : rules) {
    if (!lies_in(rule.base(), work_tree)) continue;
    std::string within = rule.moved_to(child_of("/", below(rule.base(), work_tree))).glob().substr(1);
    patterns.push_back(within.substr(0, within.size() - std::min<std::size_t>(3, within.size())));
    patterns.push_back(std::move(within));
  }
  return patterns;
}

Words at_any_depth(const auto& names, auto pattern_of) {
  Words patterns;
  for (const auto& name : names) {
    // Names are matched in any case.
    std::string& pattern = patterns.emplace_back("**/");
    for (const char letter : std::string_view(std::invoke(pattern_of, name)))
      pattern += letter >= 'a' && letter <= 'z' ? concat('[', letter, static_cast<char>(letter ^ 0x20), ']')
                                                : concat(letter);
  }
  return patterns;
}

void add_lines(std::string& text, const Words& patterns, std::string_view attributes) {
  for (const std::string& pattern : patterns) {
    text += "\"/";
    for (const char letter : pattern)
      text += letter == '\n'                    ? "\\n"
              : letter == '"' || letter == '\\' ? concat('\\', letter)
                                                : concat(letter);
    text += concat("\" ", attributes, '\n');
  }
}

bool is_concealed(const Layout& layout, const Rules& hiding, const std::string& path) {
  return strictest(hiding, path) != nullptr || has_a_secret_name(layout, path);
}

/// One such file that was ever committed. It is "" if there is none, and nothing if git cannot tell.
std::optional<std::string> committed_example(const Layout& layout, const Rules& hiding,
                                             const std::string& work_tree) {
  Words words{"log",         "--all", "--reflog",  "-m", "--full-history", "--no-renames", "--diff-filter=A",
              "--name-only", "-z",    "--format=", "--"};
  for (const auto& patterns :
       {patterns_of(hiding, work_tree), at_any_depth(secret_names, &SecretName::pattern)}) {
    for (const std::string& pattern : patterns) words.push_back(":(glob,icase)" + pattern);
  }
  const auto names = ask_git(work_tree, words);
  if (!names) return std::nullopt;
  for (const auto name : split(*names, '\0')) {
    std::string path = child_of(work_tree, trim(name));
    if (is_concealed(layout, hiding, path)) return path;
  }
  return "";
}

bool is_an_id(std::string_view word) {
  return word.size() >= 4 && word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Whether it can print or copy a file whose path it does not name.
bool reads_unnamed_files(std::string_view verb, std::span<const std::string> rest,
                         const std::string& work_tree) {
  const auto any = [&](auto test) { return std::ranges::any_of(rest, test); };
  if (has(std::array{"upload-pack", "difftool", "bundle", "fast-export", "format-patch", "checkout-index",
                     "unpack-file"},
          verb))
    return true;
  if (verb == "cat-file") {
    const auto names_a_path = [](const std::string& word) { return contains(word, ":"); };
    if (any([](const std::string& word) {
          return word.starts_with("--batch") && !word.starts_with("--batch-check");
        }))
      return true;
    if (any(names_a_path) || has(rest, "-t") || has(rest, "-s") || has(rest, "-e")) return false;
  }
  const auto is_a_blob = [&](const std::string& word) {
    return is_an_id(word) && ask_git(work_tree, {"cat-file", "-t", word}) == "blob\n";
  };
  if ((verb == "cat-file" || verb == "show") && any(is_a_blob)) return true;
  return (verb.starts_with("diff") || has(std::array{"log", "show", "grep", "stash", "whatchanged"}, verb)) &&
         (has(rest, "--text") || has(rest, "-a") || has(rest, "--binary"));
}

/// The verb of a command line of git's, and the words after it.
std::pair<std::string, std::span<const std::string>> verb_in(const Words& arguments) {
  if (arguments.empty() || !leaf_of(arguments.front()).starts_with("git")) return {};
  std::span rest = std::span(arguments).subspan(1);
  std::string verb = leaf_of(arguments.front()).substr(3);
  while (verb.empty() && !rest.empty()) {
    if (!rest.front().starts_with('-')) verb = '-' + rest.front();
    rest = rest.subspan(
        std::min<std::size_t>(rest.size(), rest.front() == "-c" || rest.front() == "-C" ? 2 : 1));
  }
  return {verb.erase(0, 1), rest};
}

}  // namespace

std::optional<Rules> past_keys(const Layout& layout, const std::string& work_tree, const Words& arguments) {
  Rules keys;
  if (has(std::array{"status", "rev-parse", "ls-files", "describe", "branch", "config", "check-ignore"},
          verb_in(arguments).first))
    return keys;
  make_folders(layout.project_state(), 0700);
  const auto names = committed_keys(
      work_tree, concat(layout.project_state(), "/keys-", std::hash<std::string>()(work_tree)));
  if (!names) return std::nullopt;
  for (const std::string& name : *names) {
    const std::string path = child_of(work_tree, name);
    if (std::ranges::any_of(layout.openings, [&](const Rule& rule) { return rule.covers(path); })) continue;
    keys.push_back(Rule::exact(path, {Access::hidden, std::string(secrets_pattern), "default",
                                      concat("It has held a private key. To open it, the user adds \"",
                                             layout.shown(path), "\" to the setting workspace.allow.")}));
  }
  return keys;
}

Reversal unknown_history() {
  return {"", "git was stopped: it is not known whether this history holds hidden files",
          "The user can run `git fsck`, to see whether git can read it."};
}

std::string concealing_attributes(const Layout& layout, const Rules& hiding, const std::string& work_tree) {
  constexpr std::string_view concealed = "-diff export-ignore";
  constexpr std::string_view shown = "!diff !export-ignore";
  std::string text = "\n";
  add_lines(text, at_any_depth(secret_names, &SecretName::pattern), concealed);
  add_lines(text, at_any_depth(sample_names, std::identity()), shown);
  add_lines(text, patterns_of(layout.openings, work_tree), shown);
  add_lines(text, patterns_of(hiding, work_tree), concealed);
  return text;
}

std::optional<Reversal> history_refusal(const Layout& layout, const Rules& hiding,
                                        const std::string& work_tree, const std::string& folder,
                                        const Words& arguments) {
  const auto refusal = [&](const std::string& path, std::string_view message) {
    const Ruling* rule = strictest(hiding, path);
    const std::string shown = layout.shown(path);
    return Reversal{
        "", concat("git was stopped: ", message, shown, ", which is hidden"),
        rule != nullptr
            ? rule->hint
            : concat(
                  "Use `git diff`, `git log` or `git show REVISION:PATH`. To open that one, the user adds \"",
                  shown, "\" to the setting workspace.allow.")};
  };
  const auto [verb, rest] = verb_in(arguments);
  const bool takes_paths = verb == "blame" || verb == "annotate";
  for (const std::string& word : rest) {
    // REVISION:PATH, or -L RANGE:PATH. A pathspec that starts with a colon only selects.
    const bool selects =
        word.starts_with(":!") || word.starts_with(":^") || word.starts_with(":(") || word.starts_with(":/");
    if (selects || (!takes_paths && (!contains(word, ":") || contains(word.substr(word.rfind(':')), ": "))))
      continue;
    const auto name = std::string_view(word).substr(word.rfind(':') + 1);
    for (const std::string& base : {work_tree, folder}) {
      if (const auto path = normal_path(base, name); is_concealed(layout, hiding, path))
        return refusal(path, "it would print ");
    }
  }
  if (!reads_unnamed_files(verb, rest, work_tree)) return std::nullopt;
  const auto example = committed_example(layout, hiding, work_tree);
  if (!example) return unknown_history();
  return example->empty() ? std::nullopt
                          : std::optional(refusal(*example, "that command could print or copy "));
}

}  // namespace tenon::workspace
