#include "project_view.hpp"

#include "tenon/contracts/sandbox.hpp"

namespace tenon::checks {
namespace {

/// From inside the sandbox, so that a hidden path stays hidden. A listing that fails only leaves paths as
/// printed.
std::vector<std::string> list_source_files(Call& call) {
  constexpr std::uint32_t listing_time_ms = 5000;
  const auto listing = sandbox::run(
      call,
      {.command =
           "find . -mindepth 1 -type d \\( -name '.*' -o -name node_modules -o -name target -o -name build "
           "-o -name dist -o -name venv -o -name vendor \\) -prune -o -type f -printf '%P\\0'",
       .timeout_ms = listing_time_ms});
  // A part of the list could make a file seem to be the only one of its name.
  if (!listing || listing->timed_out || listing->truncated) return {};
  const auto paths = split(listing->out, '\0');
  return {paths.begin(), paths.end()};
}

}  // namespace

Project project_as_seen_by(const project::CommandPlan& plan, const project::Profile& profile, Call& call) {
  const auto root = call.instance().root();
  Project view{.root = root,
               .has_file =
                   [root](const std::string& path) {
                     std::error_code ignored;
                     return std::filesystem::exists(root / path, ignored);
                   },
               .list_files = [&call] { return list_source_files(call); },
               .folder = plan.folder};
  for (const auto& package : profile.packages) view.packages.emplace(package.name, package.folder);
  return view;
}

}  // namespace tenon::checks
