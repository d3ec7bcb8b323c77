// git_diff
#include "actions.hpp"
#include "history.hpp"
#include "patch.hpp"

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

Result<Patch> give_diff(const DiffInput& input, Call& call) {
  if (input.staged && input.revision && contains(*input.revision, ".."))
    return fail(Code::validation, "what is staged is compared with one commit, not a range",
                "Leave one of them out.");
  TENON_TRY(repository, Repository::open(call));
  Words command{"diff"};
  if (input.staged) command.emplace_back("--cached");
  if (input.revision) {
    TENON_TRY(range, resolve_range(repository, *input.revision));
    command.push_back(range);
  }
  TENON_TRY(patch, compare(repository, {command, input.paths, input.context, input.stat, input.max_bytes}));
  TENON_CHECK(check_paths_are_known(repository, input.paths, input.revision ? command.back() : ""));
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
