#include "watch/tree.hpp"

#include <sys/inotify.h>

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

constexpr std::uint32_t entry_events = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr std::uint32_t content_events = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

/// One command takes three polls: before it, after it, and after its sandbox.
constexpr std::size_t polls_before_watching = 4;

bool is_recent(const Stamp& stamp) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::int64_t grain = stamp.changed % second == 0 ? 2 * second : second / 50;
  return stamp.changed + grain >= clock_now();
}

/// The stamp is taken through ".", which fails for a folder that can be listed but not entered.
std::optional<Stamp> open_folder(const std::string& path, Descriptor& opened) {
  opened = open_exact(path, O_RDONLY | O_DIRECTORY);
  return opened ? stamp_at(opened.get(), ".") : std::nullopt;
}

}  // namespace

Tree::Tree(std::string root, bool contents, std::function<bool(const std::string&)> enters)
    : root_(std::move(root)), contents_(contents), enters_(std::move(enters)) {
  folders_[root_];
  stale_[root_].whole = true;
}

Result<> Tree::poll(bool reopen) {
  const bool watching = !events_ && (contents_ || polls_ >= polls_before_watching);
  if (watching) events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (events_) read_events();
  for (const std::string& path : polled_) {
    const Folder& folder = folders_.at(path);
    if (contents_ || folder.recent || stamp_at(AT_FDCWD, path.c_str()) != folder.stamp) {
      stale_[path].whole = true;
    } else if (watching && events_) {
      stale_[path];
    }
  }
  // A folder sorts before all that it holds, so those that have gone are forgotten before their turn.
  while (!stale_.empty()) {
    auto next = stale_.extract(stale_.begin());
    if (auto updated = update(next.key(), next.mapped(), reopen); !updated) {
      stale_.insert(std::move(next));
      return updated;
    }
  }
  ++polls_;
  return {};
}

void Tree::read_events() {
  alignas(inotify_event) std::array<char, 65536> buffer;
  // A busy writer must not keep this from ending. What is left over counts as an overflow.
  constexpr int most_reads = 256;
  bool overflow = false;
  ssize_t size = 0;
  for (int reads = 1; !overflow && (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;
       ++reads) {
    overflow = reads == most_reads;
    for (const char* place = buffer.data(); place < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(place);
      place += sizeof(inotify_event) + event->len;
      overflow |= (event->mask & IN_Q_OVERFLOW) != 0;
      const auto found = watched_.find(event->wd);
      if (found == watched_.end()) continue;
      if ((event->mask & IN_IGNORED) != 0) {
        folders_.at(found->second).watch = -1;
        stale_[found->second].whole = true;
        watched_.erase(found);
      } else if (event->len > 0) {
        stale_[found->second].names[event->name] |= (event->mask & IN_MODIFY) != 0;
      }
    }
  }
  if (!overflow) return;
  for (const auto& [path, folder] : folders_) stale_[path].whole = true;
}

void Tree::watch(const std::string& path, Folder& folder, int descriptor) {
  const int old = std::exchange(folder.watch, -1);
  if (const auto found = watched_.find(old); found != watched_.end() && found->second == path)
    watched_.erase(found);
  if (events_ && descriptor >= 0) {
    folder.watch = ::inotify_add_watch(events_.get(), concat("/proc/self/fd/", descriptor).c_str(),
                                       entry_events | IN_EXCL_UNLINK | (contents_ ? content_events : 0));
  }
  if (folder.watch < 0) {
    polled_.insert(path);
  } else {
    polled_.erase(path);
    watched_[folder.watch] = path;
  }
}

Result<> Tree::update(const std::string& path, const Stale& stale, bool reopen) {
  const auto known = folders_.find(path);
  if (known == folders_.end()) return {};
  Folder& folder = known->second;
  Descriptor opened;
  auto stamp = open_folder(path, opened);
  if (!stamp && errno == EACCES && reopen && !sealed_.contains(path)) {
    for (const auto& step : steps_to(path, parent_of(root_))) reopen_folder(step);
    stamp = open_folder(path, opened);
  }
  if (!stamp) {
    // One that has just moved is dropped when its parent is looked at next.
    if (errno != EACCES && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
      return fail(system_error("list", path));
    if (errno == EACCES) sealed_.insert(path);
    folder.recent = true;
    watch(path, folder, -1);
    return {};
  }
  sealed_.erase(path);
  const bool fresh = stale.whole || folder.watch < 0 || !stamp->same_entry(folder.stamp);
  if (fresh) {
    watch(path, folder, opened.get());
    stamp = stamp_at(opened.get(), "");  // What happened before the watch began shows in this.
    if (!stamp) return fail(system_error("list", path));
  }
  const bool whole = stale.whole || (fresh && stamp != folder.stamp);
  folder.recent = is_recent(*stamp);
  for (const auto& [name, written] : stale.names)
    compare(path, folder, name, stamp_at(opened.get(), name.c_str()), written);

  std::vector<std::string> seen;
  const bool first = folder.entries.empty();
  const auto visit = [&](const char* name, const Stamp& listed) {
    const auto old = first ? folder.entries.end() : folder.entries.find(name);
    const bool detailed =
        contents_ || listed.is_folder() || (old != folder.entries.end() && old->second.detailed);
    compare(path, folder, name, detailed ? stamp_at(opened.get(), name) : listed, false);
    if (!first) seen.emplace_back(name);
  };
  if (whole && !list_entries(opened.get(), visit)) return fail(system_error("list", path));
  folder.stamp = *stamp;
  if (!whole || first) return {};
  std::ranges::sort(seen);
  for (auto entry = folder.entries.begin(); entry != folder.entries.end();) {
    const std::string name = (entry++)->first;
    if (!std::ranges::binary_search(seen, name)) compare(path, folder, name, std::nullopt, false);
  }
  return {};
}

void Tree::compare(const std::string& path, Folder& folder, const std::string& name,
                   const std::optional<Stamp>& now, bool written) {
  const auto [entry, added] = folder.entries.try_emplace(name);
  const auto before = added ? std::nullopt : std::optional(entry->second);
  if (now) {
    entry->second = *now;
  } else {
    folder.entries.erase(entry);
  }
  const bool same = before && now && before->same_entry(*now);
  if (same && (!contents_ || now->is_folder() || (!written && before == now))) return;
  const bool entered = now && now->is_folder();
  if ((!before && !now) || (polls_ == 0 && !entered)) return;
  const std::string child = child_of(path, name);
  if (before && before->is_folder()) forget(child);
  report(child, before, now);
  if (entered && enters_(child)) {
    folders_[child];
    stale_[child].whole = true;
  }
}

void Tree::forget(const std::string& path) {
  const auto gone = folders_.extract(path);
  if (!gone) return;
  for (const auto& [name, stamp] : gone.mapped().entries) {
    const std::string child = child_of(path, name);
    if (stamp.is_folder()) forget(child);
    report(child, stamp, std::nullopt);
  }
  // A folder that moved keeps its watch, which its new path may have taken over.
  if (const auto found = watched_.find(gone.mapped().watch);
      found != watched_.end() && found->second == path) {
    ::inotify_rm_watch(events_.get(), found->first);
    watched_.erase(found);
  }
  polled_.erase(path);
  sealed_.erase(path);
}

void Tree::report(const std::string& path, const std::optional<Stamp>& before,
                  const std::optional<Stamp>& after) {
  if (polls_ == 0) return;
  const auto [delta, added] = deltas_.try_emplace(path, Delta{before, after});
  delta->second.after = after;
  if (!added && delta->second.before == after) deltas_.erase(delta);
}

void Tree::pin(const std::string& path, const Stamp& stamp) {
  const auto folder = folders_.find(parent_of(path));
  if (folder == folders_.end()) return;
  const auto entry = folder->second.entries.find(leaf_of(path));
  if (entry != folder->second.entries.end() && !entry->second.detailed) entry->second = stamp;
}

}  // namespace tenon::workspace
