#include "undo/open_files.hpp"

#include <sys/inotify.h>

#include "disk/exact.hpp"

namespace tenon::workspace {

template <class Change>
void OpenFiles::alter(OpenFile& file, Change apply) {
  const bool was_written = file.is_written();
  apply();
  written_ += static_cast<int>(file.is_written()) - static_cast<int>(was_written);
}

void OpenFiles::add(const Descriptor& opened, std::uint64_t inode, const std::string& sandbox) {
  if (!events_) events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  descriptor_ = events_.get();
  const int watch = ::inotify_add_watch(events_.get(), path_of(opened).c_str(), IN_CLOSE_WRITE);
  // The inode of a deleted file is given out again.
  if (const OpenFile* known = find(inode); known != nullptr && known->watch != watch) remove(inode);
  OpenFile& file = files_[inode];
  file.sandbox = sandbox;
  file.watch = watch;
  if (watch >= 0) watched_[watch] = inode;
  alter(file, [&] {
    ++file.opens;
    file.resting = false;
  });
}

OpenFile* OpenFiles::find(std::uint64_t inode) {
  const auto found = files_.find(inode);
  return found != files_.end() ? &found->second : nullptr;
}

void OpenFiles::remove(std::uint64_t inode) {
  auto gone = files_.extract(inode);
  alter(gone.mapped(), [&] { gone.mapped().opens = 0; });
  if (watched_.erase(gone.mapped().watch) > 0) ::inotify_rm_watch(events_.get(), gone.mapped().watch);
}

std::vector<std::uint64_t> OpenFiles::of_sandbox(const std::string& sandbox) const {
  std::vector<std::uint64_t> inodes;
  for (const auto& [inode, file] : files_) {
    if (file.sandbox == sandbox) inodes.push_back(inode);
  }
  return inodes;
}

void OpenFiles::set_resting(std::uint64_t inode, bool resting) {
  OpenFile& file = files_.at(inode);
  alter(file, [&] { file.resting = resting; });
}

std::map<std::uint64_t, bool> OpenFiles::take_closings() {
  std::map<std::uint64_t, bool> closings;
  std::array<inotify_event, 256> events;  // Those of a file have no name.
  for (std::size_t count = events_ ? events.size() : 0; count == events.size();) {
    count = std::max<ssize_t>(0, ::read(events_.get(), events.data(), sizeof events)) / sizeof(inotify_event);
    for (std::size_t i = 0; i < count; ++i) {
      const auto known = watched_.find(events[i].wd);
      if (known == watched_.end() || (events[i].mask & IN_CLOSE_WRITE) == 0) continue;
      OpenFile& file = files_.at(known->second);
      closings[known->second] |= file.opens == 0;
      if (file.opens > 0) alter(file, [&] { --file.opens; });
    }
  }
  return closings;
}

}  // namespace tenon::workspace
