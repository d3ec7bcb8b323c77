#include "hooks.hpp"

#include <unistd.h>

#include "work_tree.hpp"

namespace tenon::git {
namespace {

// Its arguments are the common git folder, the hooks' folder and the hooks to run. It prints, each with a NUL
// after it: the message, the tree that the hooks left staged, and the names that they changed in it.
constexpr std::string_view hooks_script = R"(set -e
common=$1 hooks=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/message"
mkdir -p "$scratch/objects/info"
printf '%s\n' "$common/objects" >"$scratch/objects/info/alternates"
[[ ! -e $GIT_DIR/index ]] || cp -p "$GIT_DIR/index" "$scratch/index"
export GIT_INDEX_FILE=$scratch/index GIT_OBJECT_DIRECTORY=$scratch/objects GIT_EDITOR=:
before=$(git -c core.splitIndex=false write-tree)
for hook; do
  case $hook in
    pre-commit) set -- ;;
    commit-msg) set -- "$scratch/message" ;;
    *) set -- "$scratch/message" message ;;
  esac
  "$hooks/$hook" "$@" </dev/null >&2 || { echo "[$hook ended with status $?]" >&2; exit 1; }
done
after=$(git -c core.splitIndex=false write-tree)
tr -d '\0' <"$scratch/message"
printf '\0%s\0' "$after"
git diff-tree -r -z --name-only "$before" "$after"
)";

Error hook_failure(const sandbox::Outcome& outcome) {
  constexpr std::size_t kept = 16384;
  const std::string said = outcome.err + join(outcome.notes, "");
  return {
      outcome.timed_out ? Code::timeout : Code::conflict,
      concat("a hook refused the commit:\n",
             trim(std::string_view(said).substr(said.size() - std::min(kept, said.size())))),
      "Fix what it reports, stage that, and commit again. If the hook cannot work in the sandbox, tell the "
      "user, who may approve a commit with noVerify."};
}

}  // namespace

bool has_hook(const Repository& repository, std::string_view name) {
  return ::access(concat(repository.site().hooks_folder, '/', name).c_str(), X_OK) == 0;
}

Result<std::string> run_commit_hooks(const Repository& repository, const std::string& message) {
  Words hooks{"pre-commit", "prepare-commit-msg", "commit-msg"};
  std::erase_if(hooks, [&](const std::string& name) { return !has_hook(repository, name); });
  if (hooks.empty()) return message;
  const Site& site = repository.site();
  TENON_TRY(outcome, repository.run_script(hooks_script, Words{site.common_folder, site.hooks_folder} + hooks,
                                           message));
  const Words printed = nul_items(outcome.out);
  if (outcome.status != 0 || printed.size() < 2) return fail(hook_failure(outcome));
  if (printed.size() == 2) return printed[0];

  // A hook could have printed these names itself.
  Words names(printed.begin() + 2, printed.end());
  std::erase_if(names, [&](const std::string& name) {
    return !repository.shows(name) || repository.name_of(concat(site.top, '/', name)) != name;
  });
  TENON_CHECK(stage(repository, names));
  TENON_TRY(tree, repository.change({"write-tree"}));
  if (trim(tree) == printed[1]) return printed[0];
  return fail(Code::conflict, "a hook staged something other than the project's files as they are now",
              "See what is staged with git_diff, correct that, and commit again.");
}

}  // namespace tenon::git
