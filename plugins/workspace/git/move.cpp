// git_mv
#include "actions.hpp"
#include "changed_files.hpp"
#include "common/fail_before_asking.hpp"
#include "submodules.hpp"
#include "tenon/contracts/workspace.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

struct MoveInput {
  std::string from;
  std::string to;
  static constexpr auto fields = tenon::fields(
      field("from", &MoveInput::from, "A tracked file or folder").positional().path().not_empty(),
      field("to", &MoveInput::to, "Its new path, or a folder to move it into")
          .positional()
          .path()
          .not_empty());
};

struct Moving {
  Repository repository;
  workspace::Operation operation;
  Words old_names;
  /// What is staged stays so, under its new name.
  std::vector<IndexEntry> entries;
};

Result<> check_movable(const Repository& repository, const std::string& path,
                       const std::vector<IndexEntry>& entries) {
  if (entries.empty())
    return fail(Code::not_found, concat("git does not track ", path), "Use move_file, or stage it first.");
  for (const IndexEntry& entry : entries) {
    if (repository.conceals(entry.name))
      return fail(Code::forbidden, concat(path, " holds files that are hidden, or have held secrets"),
                  "Ask the user to move it.");
    if (entry.is_a_submodule() || entry.is_in_conflict())
      return fail(Code::conflict,
                  concat(repository.path_of(entry.name), " is a submodule, or is in conflict"),
                  "Resolve a conflict first. Leave a submodule to the user.");
  }
  return {};
}

Result<Moving> plan_moving(const MoveInput& input, const Call& call) {
  TENON_TRY(repository, open_for(call, {input.from, input.to}));
  TENON_TRY(from, repository.name_of(input.from));
  TENON_TRY(entries, read_index(repository, {":(literal)" + from}));
  TENON_CHECK(check_movable(repository, input.from, entries));
  TENON_TRY(there, call.use(workspace::inspect, {input.to}));
  workspace::Operation operation{
      .action = workspace::Action::move, .path = concat(repository.site().top, '/', from), .to = input.to};
  if (there.type == workspace::FileType::folder || input.to.ends_with('/'))
    operation.to = std::filesystem::path(input.to) / std::filesystem::path(from).filename();
  TENON_TRY(tried, workspace::apply(call, {.operations = {operation}, .dry_run = true}));
  TENON_TRY(to, repository.name_of(tried.at(0).path));
  Words old_names;
  for (IndexEntry& entry : entries)
    old_names.push_back(std::exchange(entry.name, to + entry.name.substr(from.size())));
  return Moving{std::move(repository), std::move(operation), std::move(old_names), std::move(entries)};
}

Result<ChangedFiles> move_tracked(const MoveInput& input, Call& call) {
  TENON_TRY(plan, plan_moving(input, call));
  TENON_CHECK(workspace::apply(call, {.operations = {plan.operation}}));
  if (const auto staged = rewrite_index(plan.repository, plan.old_names, plan.entries); !staged) {
    return fail(staged.error().code, concat("it was moved, but that is not staged: ", staged.error().message),
                "Stage both paths with git_add.");
  }
  Words names;
  for (IndexEntry& entry : plan.entries) names.push_back(std::move(entry.name));
  return ChangedFiles::of(plan.repository, names);
}

}  // namespace

void add_move(Module& module) {
  fail_before_asking<MoveInput>(
      module, "git_mv",
      [](const MoveInput& input, Call& call) -> Result<> {
        TENON_CHECK(plan_moving(input, call));
        return {};
      },
      "git mv");
  module.action("git mv", "Move or rename tracked files, and stage that", move_tracked)
      .audience(Audience::all)
      .needs_approval()
      .untrusted()
      .render([](const ChangedFiles& files) { return files.text("Moved"); })
      .set("rendersForModels", true);
}

}  // namespace tenon::git
