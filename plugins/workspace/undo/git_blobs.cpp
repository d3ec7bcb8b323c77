#include "undo/git_blobs.hpp"

#include <cstdlib>

#include "disk/paths.hpp"
#include "disk/records.hpp"
#include "rules/repository.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {
namespace {

Result<std::string> run_git(const Layout& layout, const std::vector<std::string>& arguments,
                            std::string_view input = {}) {
  const char* variable = std::getenv("PATH");
  std::string folders;
  for (const auto folder : split(variable != nullptr ? variable : "", ':')) {
    if (folder.starts_with('/') && area_of(layout.areas, real_path(folder)) == nullptr)
      folders += concat(folder, ':');
  }
  const auto git = find_program("git", folders + "/usr/bin");
  if (!git) return fail(Code::unavailable, "git is not installed", "Install git.");
  Launch launch{.arguments = {*git, "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false", "-c",
                              "core.hooksPath=/dev/null"},
                .environment = {"HOME=" + layout.home, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1",
                                "GIT_ALLOW_PROTOCOL="},
                .folder = layout.root};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  TENON_TRY(ran, run_process(std::move(launch), {.input = input,
                                                 .timeout = std::chrono::minutes(2),
                                                 .output_limit = std::size_t{4} << 30}));
  if (ran.status != 0 || ran.truncated)
    return fail(Code::unavailable, concat("git ", arguments.front(), " failed: ", trim(ran.err)),
                "Check the repository with git fsck.");
  return std::move(ran.out);
}

std::string_view take_through(std::string_view& text, std::string_view end) {
  const auto taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

std::int64_t take_time(std::string_view& text, std::string_view label) {
  take_through(text, label);
  const auto seconds = number_in(take_through(text, ":"));
  return static_cast<std::int64_t>((seconds * 1'000'000'000) + number_in(text));
}

const Stamp* indexed(const Tree& tree, const std::string& path) {
  const auto folder = tree.folders().find(parent_of(path));
  if (folder == tree.folders().end()) return nullptr;
  const auto entry = folder->second.entries.find(leaf_of(path));
  return entry == folder->second.entries.end() ? nullptr : &entry->second;
}

}  // namespace

GitKnowledge ask_git(const Layout& layout, const Tree& tree) {
  GitKnowledge known;
  const auto repository = Repository::at(layout.root);
  const auto index = repository ? stamp_of(child_of(repository->own_folder, "index")) : std::nullopt;
  if (!index) return known;
  const std::string ignored =
      run_git(layout, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
          .value_or("");
  for (const auto path : split(ignored, '\0')) {
    if (path.ends_with('/')) known.ignored_folders.insert(child_of(layout.root, trim(path, "/")));
  }

  // Each entry is "MODE BLOB STAGE\tPATH\0", and then lines with the times and the size that git saw.
  const std::string listing = run_git(layout, {"ls-files", "-z", "--stage", "--debug", "--",
                                               ":(attr:!filter !ident !working-tree-encoding)"})
                                  .value_or("");
  std::vector<std::pair<std::string, std::string>> candidates;  // A path, and what git must say of its blob.
  std::string names;
  for (std::string_view rest = listing; !rest.empty();) {
    take_through(rest, " ");
    const auto blob = take_through(rest, " ");
    const bool merged = take_through(rest, "\t") == "0";
    std::string path = child_of(layout.root, take_through(rest, std::string_view("\0", 1)));
    const auto changed = take_time(rest, "ctime: ");
    const auto modified = take_time(rest, "mtime: ");
    take_through(rest, "flags: ");
    take_through(rest, "\n");
    const Stamp* stamp = indexed(tree, path);
    // A file as new as the index may have changed again within the same tick.
    if (!merged || stamp == nullptr || stamp->type != FileType::file || stamp->changed != changed ||
        stamp->modified != modified || modified >= index->modified) {
      continue;
    }
    names += concat(blob, '\n');
    candidates.emplace_back(std::move(path), concat(blob, " blob ", stamp->size));
  }
  // Converted line endings show in the size.
  const std::string sizes = run_git(layout, {"cat-file", "--batch-check", "--buffer"}, names).value_or("");
  std::string_view rest = sizes;
  for (auto& [path, expected] : candidates) {
    if (take_through(rest, "\n") == expected)
      known.blobs.emplace(std::move(path), expected.substr(0, expected.find(' ')));
  }
  return known;
}

Result<std::unordered_map<std::string, std::string>> read_blobs(const Layout& layout,
                                                                const std::vector<std::string>& names) {
  std::unordered_map<std::string, std::string> blobs;
  if (names.empty()) return blobs;
  TENON_TRY(output, run_git(layout, {"cat-file", "--batch"}, join(names, "\n") + '\n'));
  for (std::string_view rest = output; !rest.empty();) {
    const auto header = split(take_through(rest, "\n"), ' ');
    if (header.size() != 3) continue;
    const auto content = rest.substr(0, number_in(header[2]));
    blobs.emplace(header[0], content);
    rest.remove_prefix(std::min(rest.size(), content.size() + 1));
  }
  return blobs;
}

}  // namespace tenon::workspace
