#include <array>

#include "common/shell_words.hpp"
#include "rules/rule.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::policy {
namespace {

struct Default {
  std::string_view programs;
  std::string_view arguments;  ///< With {a,b} for several rules.
  std::string_view except;     ///< Options that write files or name a program to run.
  std::string_view only;       ///< Where most options write: those that do not.
};

constexpr std::string_view git_exceptions = "--output --ext-diff --open-files-in-pager -O";
constexpr std::string_view listing_options =
    "-a -r -v -vv -i -n --all --remotes --verbose --ignore-case --list --contains --no-contains --merged "
    "--no-merged --points-at --sort --format --color --no-color";

// `git -C FOLDER` is not here: an agent can lay out a repository whose settings name a program.
constexpr std::array defaults{
    Default{"npm pnpm yarn bun", "run *{check,doctor,health,verify,validate}*"},
    Default{"cargo", "{check,test,clippy} *", "--fix --config -Z"},
    Default{"cargo", "fmt {,--all }{,-- }--check"},
    Default{"cargo", "fmt --check --all"},
    Default{"git",
            "{,--no-pager }{status,diff,log,show,blame,grep,shortlog,describe,rev-parse,rev-list,merge-base,"
            "ls-files,ls-tree,cat-file,show-ref,for-each-ref,diff-tree,name-rev,check-ignore,stash list,"
            "stash show,reflog show,worktree list} *",
            git_exceptions},
    Default{"git", "branch{, -a, -r, -v, -vv, -av, -avv, --all, --remotes, --show-current}"},
    Default{"git", "{tag,remote,remote -v,reflog,version,--version}"},
    // Each of these options turns the command into a listing, whose operands are patterns.
    Default{"git",
            "{branch,branch -a,branch -r,tag} "
            "{-l,--list,--contains,--no-contains,--merged,--no-merged,--points-at} *",
            "", listing_options},
    Default{"git", "config {,--local ,--global }{--get,--get-all,--get-regexp,--list,-l} *", "",
            "--local --global --show-origin --show-scope --name-only --bool --int --type"},
    Default{"git", "remote get-url *", "", "--push --all"},
};

/// By whole words, so `checkout` is none.
bool is_named_a_check(std::string_view script) {
  std::string spaced = spaced_at_humps(script);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  const auto words = split(spaced, ' ');
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words, [&](std::string_view word) { return has(wanted, word); });
  };
  return has_any({"check", "checks", "typecheck", "healthcheck", "doctor", "health", "verify", "validate"}) &&
         !has_any({"clean", "delete", "out", "remove", "reset", "update"});
}

}  // namespace

std::vector<Rule> default_rules(std::string_view program,
                                const std::function<bool(const std::string&)>& only_checks) {
  std::vector<Rule> rules;
  for (const Default& entry : defaults) {
    if (!has(split(entry.programs, ' '), program)) continue;
    for (const auto& arguments : expand_braces(entry.arguments)) {
      const auto text = concat(program, ' ', arguments);
      Words words;
      for (const auto word : split(text, ' ')) words.push_back(Word::of(word));
      rules.push_back({text, "default", {Pattern::with_wildcards(words)}, entry.except, entry.only, true});
      if (arguments.starts_with("run "))
        rules.back().admits = [only_checks](const std::string& script) {
          return is_named_a_check(script) && only_checks(script);
        };
    }
  }
  return rules;
}

}  // namespace tenon::policy
