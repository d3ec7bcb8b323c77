// git_restore
#include "actions.hpp"
#include "changed_files.hpp"
#include "common/fail_before_asking.hpp"
#include "history.hpp"
#include "submodules.hpp"
#include "tenon/contracts/agent.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

struct RestoreInput {
  Words paths;
  std::optional<std::string> revision;
  static constexpr auto fields = tenon::fields(
      field("paths", &RestoreInput::paths, "Files and folders").positional().path().not_empty(),
      field("revision", &RestoreInput::revision, "The commit to take them from; by default what is staged")
          .short_flag('r'));
};

struct Restoring {
  Repository repository;
  /// Empty for the index.
  std::string source;
  Words names;
};

Result<Restoring> plan_restoring(const RestoreInput& input, const Call& call) {
  TENON_TRY(repository, open_for(call, input.paths));
  TENON_TRY(specs, repository.pathspecs(input.paths));
  TENON_TRY(source, input.revision ? repository.resolve(*input.revision) : std::string());
  TENON_CHECK(check_paths_are_known(repository, input.paths, source));
  // The index holds nothing of a file that `git add -N` has named, so git would empty it.
  TENON_TRY(text, repository.read(Words{"diff", "--name-only", "-z", "--no-renames", "--no-relative",
                                        "--ignore-submodules=all",
                                        source.empty() ? "--diff-filter=a" : source, "--"} +
                                  specs));
  Words names = nul_items(text);
  std::erase_if(names, [&](const std::string& name) { return repository.conceals(name); });
  TENON_CHECK(check_may_write(repository, names, "the restore"));
  TENON_CHECK(check_nothing_is_in_the_way(repository, names));
  if (!names.empty()) return Restoring{std::move(repository), std::move(source), std::move(names)};
  return fail(Code::conflict,
              concat("no tracked file there differs from ", input.revision.value_or("what is staged")),
              "To drop staged changes too, give the revision HEAD, and then unstage them with git_add.");
}

Result<ChangedFiles> restore_files(const RestoreInput& input, Call& call) {
  TENON_TRY(plan, plan_restoring(input, call));
  Words command{"restore", "--quiet", "--worktree", "--no-recurse-submodules"};
  if (!plan.source.empty()) command.push_back("--source=" + plan.source);
  TENON_CHECK(change_names(plan.repository, command, plan.names));
  return ChangedFiles::of(plan.repository, plan.names);
}

Result<std::string> preview_restoring(const RestoreInput& input, Call& call) {
  TENON_TRY(plan, plan_restoring(input, call));
  const auto files = ChangedFiles::of(plan.repository, plan.names);
  return concat(files.text("It discards the changes to"), "  ", join(files.paths, "\n  "), '\n');
}

}  // namespace

void add_restore(Module& module) {
  module.contribute(std::string(agent::preview_kind), "git_restore", preview_restoring);
  fail_before_asking<RestoreInput>(
      module, "git_restore",
      [](const RestoreInput& input, Call& call) -> Result<> {
        TENON_CHECK(plan_restoring(input, call));
        return {};
      },
      "git restore");
  module.action("git restore", "Discard the changes to files, or take them from a commit", restore_files)
      .audience(Audience::all)
      .needs_approval()
      .untrusted()
      .render([](const ChangedFiles& files) { return files.text("Restored"); })
      .set("rendersForModels", true);
}

}  // namespace tenon::git
