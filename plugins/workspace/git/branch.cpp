// git_branch
#include "actions.hpp"
#include "history.hpp"
#include "tenon/contracts/host.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t most_branches = 200;

struct BranchInput {
  std::optional<std::string> name;
  std::optional<std::string> start;
  bool switches = false;
  bool deletes = false;
  bool remotes = false;
  static constexpr auto fields = tenon::fields(
      field("name", &BranchInput::name, "The branch to create. Without it, the branches are listed")
          .positional(),
      field("start", &BranchInput::start, "Where a new branch starts; HEAD by default").positional(),
      field("switch", &BranchInput::switches, "Switch to it, and create it only if it is missing"),
      field("delete", &BranchInput::deletes, "Delete it, if it is merged").short_flag('d'),
      field("remotes", &BranchInput::remotes, "List the remotes' branches too"));
};

struct Branch {
  std::string name;
  std::string commit;
  bool current = false;
  std::optional<std::string> upstream;
  static constexpr auto fields =
      tenon::fields(field("name", &Branch::name), field("commit", &Branch::commit),
                    field("current", &Branch::current), field("upstream", &Branch::upstream));
};

struct Branches {
  std::optional<std::string> current;
  std::vector<Branch> branches;
  bool truncated = false;
  /// The text names them all.
  bool lists = true;
  static constexpr auto fields =
      tenon::fields(field("current", &Branches::current, "Absent where HEAD is detached"),
                    field("branches", &Branches::branches, "Those with the newest commits first"),
                    field("truncated", &Branches::truncated));
};

Result<Branches> list_branches(const Repository& repository, bool remotes) {
  Words words{"for-each-ref", "--sort=-committerdate", concat("--count=", most_branches + 1),
              "--format=%(refname:lstrip=2) %(objectname) %(upstream:short)", "refs/heads"};
  if (remotes) words.emplace_back("refs/remotes");
  TENON_TRY(text, repository.read(words));
  TENON_TRY(head, repository.read({"branch", "--show-current"}));
  Branches listed;
  if (!trim(head).empty()) listed.current = trim(head);
  std::string_view rest = text;
  while (!rest.empty() && listed.branches.size() < most_branches) {
    auto line = take_until(rest, '\n');
    Branch& branch = listed.branches.emplace_back();
    branch.name = take_until(line, ' ');
    branch.commit = take_until(line, ' ');
    branch.current = branch.name == listed.current;
    if (!line.empty()) branch.upstream = line;
  }
  listed.truncated = !rest.empty();
  return listed;
}

/// Git would change the other files, and leave the work tree between two commits.
Result<> check_switch(const Repository& repository, const std::string& target) {
  TENON_TRY(head, repository.find_commit("HEAD"));
  const Words listing = head ? Words{"diff-tree", *head, target} : Words{"ls-tree", target};
  TENON_TRY(text, repository.read(listing + Words{"-r", "-z", "--name-only"}));
  return check_may_write(repository, nul_items(text), "the switch");
}

/// The words for git. No branch tracks another, since that is kept in git's settings.
Result<Words> plan_change(const Repository& repository, const BranchInput& input, const std::string& name) {
  TENON_TRY(existing, repository.find_commit("refs/heads/" + name));
  if (input.deletes) {
    if (existing) return Words{"branch", "--delete", "--", name};
    return fail(Code::not_found, concat("no branch is named '", name, '\''), "List them by giving no name.");
  }
  if (existing && (!input.switches || input.start))
    return fail(Code::conflict, concat("the branch '", name, "' exists already"),
                "Choose another name, or give `switch` and no start.");
  const Words switching{"switch", "--quiet", "--no-guess", "--no-recurse-submodules",
                        "--no-overwrite-ignore"};
  if (input.switches && !existing && !input.start) return switching + Words{"--no-track", "--create", name};
  TENON_TRY(target,
            existing ? Result<std::string>(*existing) : repository.resolve(input.start.value_or("HEAD")));
  if (!input.switches) return Words{"branch", "--no-track", "--", name, target};
  TENON_CHECK(check_switch(repository, target));
  return switching + (existing ? Words{name} : Words{"--no-track", "--create", name, target});
}

Result<Branches> run_branch(const BranchInput& input, Call& call) {
  if (input.name ? input.deletes && (input.switches || input.start)
                 : input.deletes || input.switches || input.start)
    return fail(Code::validation, "these arguments do not go together",
                "Give a name, and then `delete` alone, or `start` and `switch`.");
  if (input.name) {
    TENON_CHECK(check_word(*input.name, "branch name"));
    // These would make it a revision, which stands for another branch or commit.
    if (input.name->find_first_of("~^") != std::string::npos || contains(*input.name, "@{"))
      return fail(Code::validation, concat('\'', *input.name, "' is not a branch name"),
                  "Leave out ~, ^ and @{.");
    const char* deed = input.deletes ? "deletes" : input.switches ? "switches to" : "creates";
    TENON_CHECK(call.use(host::approve, {concat("it ", deed, " the branch ", *input.name)}));
  }
  TENON_TRY(repository, Repository::open(call));
  if (input.name) {
    TENON_TRY(words, plan_change(repository, input, *input.name));
    TENON_CHECK(repository.change(words));
  }
  TENON_TRY(listed, list_branches(repository, input.remotes));
  listed.lists = !input.name || !is_for_an_agent(call);
  return std::move(listed);
}

std::string branches_text(const Branches& listed) {
  if (!listed.lists) return printable(concat("Done. On ", listed.current.value_or("a detached HEAD"), ".\n"));
  std::string text = listed.current ? "" : "HEAD is detached.\n";
  if (listed.current && listed.branches.empty()) text = concat("* ", *listed.current, " (no commit yet)\n");
  for (const Branch& branch : listed.branches) {
    text += concat(branch.current ? "* " : "  ", branch.name, ' ', short_id(branch.commit),
                   branch.upstream ? " -> " + *branch.upstream : "", '\n');
  }
  return printable(text) + (listed.truncated ? "[older branches are left out]\n" : "");
}

}  // namespace

void add_branch(Module& module) {
  module.action("git branch", "List the branches, or create, switch to or delete one", run_branch)
      .audience(Audience::all)
      .untrusted()
      .render(branches_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
