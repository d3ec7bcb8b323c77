#include "undo/open_files.hpp"

#include <sys/inotify.h>

#include <array>

namespace tenon::workspace {

template <class Change>
void OpenFiles::alter(OpenFile& file, Change apply) {
  const bool was_written = file.is_written();
  apply();
  written_ += static_cast<int>(file.is_written()) - static_cast<int>(was_written);
}

void OpenFiles::add(const std::string& path, std::uint64_t identity, const std::string& sandbox) {
  if (!events_) events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  descriptor_ = events_.get();
  const int watch = ::inotify_add_watch(events_.get(), path.c_str(), IN_CLOSE_WRITE | IN_DONT_FOLLOW);
  // Where files have no time of birth, a new one may have the identity of a deleted one.
  if (const OpenFile* known = find(identity); known != nullptr && known->watch != watch) remove(identity);
  OpenFile& file = files_[identity];
  file.sandbox = sandbox;
  file.watch = watch;
  if (watch >= 0) watched_[watch] = identity;
  alter(file, [&] {
    ++file.opens;
    file.resting = false;
  });
}

OpenFile* OpenFiles::find(std::uint64_t identity) {
  const auto found = files_.find(identity);
  return found != files_.end() ? &found->second : nullptr;
}

void OpenFiles::remove(std::uint64_t identity) {
  auto gone = files_.extract(identity);
  alter(gone.mapped(), [&] { gone.mapped().opens = 0; });
  if (watched_.erase(gone.mapped().watch) > 0) ::inotify_rm_watch(events_.get(), gone.mapped().watch);
}

std::vector<std::uint64_t> OpenFiles::of_sandbox(const std::string& sandbox) const {
  std::vector<std::uint64_t> identities;
  for (const auto& [identity, file] : files_) {
    if (file.sandbox == sandbox) identities.push_back(identity);
  }
  return identities;
}

void OpenFiles::set_resting(std::uint64_t identity, bool resting) {
  OpenFile& file = files_.at(identity);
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
