#include "undo/pruning.hpp"

#include <sys/file.h>

#include "disk/paths.hpp"
#include "undo/history.hpp"

namespace tenon::workspace {
namespace {

/// Gives each history that is not open and has not changed for so long, with its log, which is locked
/// meanwhile.
void for_each_history(const Layout& layout, bool everywhere, std::int64_t age,
                      const std::function<void(const std::string& folder, const Descriptor& log)>& visit) {
  const std::string projects(parent_of(layout.project_state()));
  for (const auto& [project, listed] : entries_of(projects).value_or(Entries())) {
    const std::string state = child_of(projects, project);
    if (!everywhere && state != layout.project_state()) continue;
    for (const auto& [name, also_listed] : entries_of(state + "/undo").value_or(Entries())) {
      const std::string folder = concat(state, "/undo/", name);
      const Descriptor log = open_exact(folder + "/log", O_RDWR);
      const auto stamp = log ? stamp_at(log.get(), "") : stamp_of(folder);
      const bool old = stamp && (age == 0 || stamp->modified + age < clock_now());
      if (old && (log ? ::flock(log.get(), LOCK_EX | LOCK_NB) == 0 : age > 0)) visit(folder, log);
    }
  }
}

std::uint64_t bytes_in(const std::string& folder) {
  std::uint64_t bytes = 0;
  walk_tree(folder, [&](const std::string& path, const Stamp& /*listed*/) {
    const Stamp stamp = stamp_of(path).value_or(Stamp());
    if (!stamp.is_folder() && stamp.links == 1) bytes += stamp.occupied;
    return true;
  });
  return bytes;
}

}  // namespace

Pruned prune_histories(const Layout& layout, const Pruning& wanted) {
  Pruned pruned;
  std::set<std::string> spared;
  for (const std::string& id : wanted.spare) spared.insert(digest(id));
  const auto age = static_cast<std::int64_t>(wanted.days * one_day);
  for_each_history(layout, wanted.everywhere, age, [&](const std::string& folder, const Descriptor& log) {
    const bool empty = stamp_at(log.get(), "").value_or(Stamp()).size <= log_mark.size();
    if (empty || spared.contains(leaf_of(folder))) return;
    ++pruned.sessions;
    pruned.bytes += bytes_in(folder);
    if (wanted.dry_run) return;
    History::mark_incomplete(log.get());
    std::ignore = ::ftruncate(log.get(), 0);
    for (const auto& [name, listed] : entries_of(folder).value_or(Entries())) {
      if (name != "log") remove_tree(child_of(folder, name));
    }
  });
  return pruned;
}

void expire_histories(const Layout& layout) {
  const std::string reminder = layout.state + "/expired";
  if (const auto last = stamp_of(reminder); last && last->modified + one_day > clock_now()) return;
  ::futimens(open_exact(reminder, O_WRONLY | O_CREAT, 0600).get(), nullptr);
  for_each_history(layout, true, 30 * one_day,
                   [](const std::string& folder, const Descriptor& /*log*/) { remove_tree(folder); });
}

}  // namespace tenon::workspace
