// git_diff
#include "actions.hpp"
#include "history.hpp"
#include "patch.hpp"
#include "submodules.hpp"

namespace tenon::git {
namespace {

struct DiffInput {
  Words paths;
  bool staged = false;
  std::optional<std::string> revision;
  std::uint32_t context = 3;
  bool stat = false;
  std::uint32_t max_bytes = default_patch_bytes;
  static constexpr auto fields = tenon::fields(
      field("paths", &DiffInput::paths, "Only these files and folders").positional().path().defaulted(),
      field("staged", &DiffInput::staged, "What is staged, rather than what is not"),
      field("revision", &DiffInput::revision, "A commit to compare with, or A..B, or A...B").short_flag('r'),
      field("context", &DiffInput::context, "Lines around each change")
          .at_most(10000)
          .short_flag('U')
          .defaulted(),
      field("stat", &DiffInput::stat, "Only the files and their counts of lines"),
      field("maxBytes", &DiffInput::max_bytes, "Of the diff").range(1, most_patch_bytes).defaulted());
};

/// With the changes in the submodules' own files after those of the repository.
Result<Patch> compare_with_submodules(const Repository& repository, Comparison comparison) {
  TENON_TRY(patch, compare(repository, comparison));
  TENON_TRY(parts, submodules_at(repository, comparison.paths));
  const std::size_t most_bytes = comparison.max_bytes;
  for (auto& [submodule, paths] : parts) {
    if (patch.truncated) break;
    comparison.paths = std::move(paths);
    comparison.max_bytes = static_cast<std::uint32_t>(most_bytes - patch.patch.size());
    TENON_TRY(inner, compare(submodule, comparison));
    std::ranges::move(inner.files, std::back_inserter(patch.files));
    patch.patch += inner.patch;
    patch.truncated = inner.truncated;
  }
  return std::move(patch);
}

Result<Patch> give_diff(const DiffInput& input, Call& call) {
  if (input.staged && input.revision && contains(*input.revision, ".."))
    return fail(Code::validation, "what is staged is compared with one commit, not a range",
                "Leave one of them out.");
  // Any other revision means something in one repository alone.
  const bool is_of_now = input.revision.value_or("HEAD") == "HEAD";
  TENON_TRY(repository, open_for(call, is_of_now ? Words() : input.paths));
  Words command{"diff"};
  if (input.staged) command.emplace_back("--cached");
  TENON_TRY(range, input.revision ? resolve_range(repository, *input.revision) : std::string());
  if (input.revision) command.push_back(is_of_now ? "HEAD" : range);
  const Comparison comparison{command, input.paths, input.context, input.stat, input.max_bytes};
  TENON_TRY(patch,
            is_of_now ? compare_with_submodules(repository, comparison) : compare(repository, comparison));
  Words unlisted = input.paths;
  std::erase_if(unlisted, [&](const std::string& path) {
    return std::ranges::find(patch.files, path, &FileLines::path) != patch.files.end();
  });
  TENON_CHECK(check_paths_are_known(repository, unlisted, range));
  return std::move(patch);
}

}  // namespace

void add_diff(Module& module) {
  module.action("git diff", "Show the changes to tracked files", give_diff)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .untrusted()
      .render(patch_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
