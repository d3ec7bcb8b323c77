#include "undo/trial.hpp"

#include <thread>

#include "disk/lock.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

/// There the user finds it, also if the host was killed and tells of nothing, and no pruning takes it.
std::optional<std::string> copy_beside(const std::string& stored, const std::string& path,
                                       std::string_view when) {
  // A log has only grown.
  if (const auto text = read_file(stored); text && read_file(path).value_or("").starts_with(*text))
    return std::nullopt;
  std::string name = concat(path, '.', when, "-check");
  for (int number = 2; stamp_of(name); ++number) name = concat(path, '.', when, "-check-", number);
  return copy_file(stored, name) ? std::optional(name) : std::nullopt;
}

}  // namespace

Trial::Trial(const Layout& layout, Descriptor turn)
    : layout_(layout), turn_(std::move(turn)), watchdog_(turn_.get(), [&layout] {
        // The sandbox's processes outlive the host by a moment.
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        std::ignore = put_back(layout);
      }) {}

Result<std::unique_ptr<Trial>> Trial::begin(const Layout& layout, const Call& call) {
  TENON_TRY(turn, await_lock(folder_of(layout) + ".lock", &call));
  TENON_CHECK(put_back(layout));
  return std::unique_ptr<Trial>(new Trial(layout, std::move(turn)));
}

Result<> Trial::recover(const Layout& layout) {
  if (::access(folder_of(layout).c_str(), F_OK) != 0) return {};
  TENON_TRY(turn, try_lock(folder_of(layout) + ".lock"));
  if (turn) TENON_CHECK(put_back(layout));
  return {};
}

Result<Undone> Trial::put_back(const Layout& layout) {
  const std::string folder = folder_of(layout);
  if (!stamp_of(folder)) return {};
  TENON_TRY(history, History::open(layout, folder, true));
  TENON_TRY(edits, history.read());
  Sorter sorter = sorter_for(layout, edits);
  Marks output;
  for (const auto& [path, edit] : edits) {
    if (!edit.before.type && is_build_output(sorter, path, edit)) output.emplace(path, edit.left);
  }
  Undone undone;
  if (output.size() < edits.size()) {
    TENON_TRY(held, ProjectLock::take(layout, nullptr));
    const auto is_output = [&](const std::string& path, const Edit& /*edit*/) {
      return output.contains(path);
    };
    TENON_TRY(restored,
              restore(layout, held, history, {.partial = true, .old_times = true, .spares = is_output}));
    undone = std::move(restored);
  }
  TrialOutput(layout).add(output);

  // What could not be put back is kept as long as any undo data.
  const std::string kept = History::folder_of(layout, random_token());
  if (undone.conflicts.empty()) {
    remove_tree(folder);
  } else if (!make_folders(parent_of(kept), 0700) || !rename_exact(folder, kept)) {
    return fail(system_error("keep", folder));
  }
  for (Conflict& conflict : undone.conflicts) {
    const auto edit = edits.find(child_of(layout.root, conflict.path));
    const bool is_users = edit != edits.end() && !is_build_output(sorter, edit->first, edit->second);
    for (auto [file, ending] : {std::pair{&conflict.before, "before"}, {&conflict.theirs, "during"}}) {
      if (!*file) continue;
      *file = rebased(**file, folder, kept);
      if (const auto copy = is_users ? copy_beside(**file, edit->first, ending) : std::nullopt)
        *file = layout.shown(*copy);
    }
  }
  return undone;
}

}  // namespace tenon::workspace
