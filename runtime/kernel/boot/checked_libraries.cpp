#include "kernel/boot/checked_libraries.hpp"

#include <algorithm>
#include <cstring>

#include "kernel/catalog/manifest.hpp"
#include "kernel/catalog/stamp.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

CheckedLibraries::Key CheckedLibraries::key_of(const std::string& library, std::uint64_t code_fingerprint) {
  const Stamp stamp = Stamp::at(AT_FDCWD, library.c_str());
  if (stamp.size <= 0 || !stamp.settled()) return 0;
  return fingerprint(
      concat(library, ' ', stamp.inode, ' ', stamp.size, ' ', stamp.changed, ' ', code_fingerprint));
}

bool CheckedLibraries::contains(Key key) {
  const std::scoped_lock lock(mutex_);
  if (!stored_) {
    const auto bytes = read_file(file_).value_or("");
    stored_.emplace(bytes.size() / sizeof(Key));
    if (!stored_->empty()) std::memcpy(stored_->data(), bytes.data(), stored_->size() * sizeof(Key));
    if (!std::ranges::is_sorted(*stored_)) stored_->clear();
  }
  const bool found = key != 0 && std::ranges::binary_search(*stored_, key);
  if (found) used_.push_back(key);
  return found;
}

void CheckedLibraries::add(Key key) {
  if (key == 0) return;
  const std::scoped_lock lock(mutex_);
  used_.push_back(key);
  added_ = true;
}

void CheckedLibraries::save() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(added_, false)) return;
  // Each rebuild of a module leaves a key behind, so a full list starts again from those in use.
  constexpr std::size_t most = 2048;
  std::vector<Key> keys = used_;
  if (stored_ && stored_->size() < most) keys.insert(keys.end(), stored_->begin(), stored_->end());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  const std::string_view bytes(reinterpret_cast<const char*>(keys.data()), keys.size() * sizeof(Key));
  std::ignore = replace_file(file_, bytes, {.mode = 0600, .durable = false});
}

}  // namespace tenon::runtime
