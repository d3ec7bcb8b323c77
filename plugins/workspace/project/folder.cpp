#include "folder.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "tenon/support/glob.hpp"

namespace tenon::project {

Folder::Folder(std::filesystem::path path, Listing listing) : path_(std::move(path)) {
  // On the usual file systems a folder's size follows its entries, and this is up to about two hundred.
  constexpr off_t small = 4096;
  struct stat status{};
  if (listing == Listing::if_small) {
    if (::stat(path_.c_str(), &status) != 0) return;
    listed_ = status.st_size <= small;
    if (!listed_) return;
  }
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(path_.c_str()), ::closedir);
  while (const dirent* entry = stream ? ::readdir(stream.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const bool unknown = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    if (unknown && ::fstatat(::dirfd(stream.get()), entry->d_name, &status, 0) != 0) continue;
    entries_.push_back({std::string(name), unknown ? S_ISDIR(status.st_mode) : entry->d_type == DT_DIR,
                        entry->d_type == DT_LNK});
  }
  std::ranges::sort(entries_, {}, &Entry::name);
}

std::optional<bool> Folder::is_folder(std::string_view name) const {
  if (name.empty()) return std::nullopt;
  if (!listed_) {
    struct stat status{};
    if (::stat(concat(path_.native(), '/', name).c_str(), &status) != 0) return std::nullopt;
    return S_ISDIR(status.st_mode);
  }
  const auto found = std::ranges::lower_bound(entries_, name, std::less<>(), &Entry::name);
  if (found == entries_.end() || found->name != name) return std::nullopt;
  return found->is_folder;
}

bool Folder::has_program(std::string_view file) const {
  return is_folder(file.substr(0, file.find('/'))).has_value() && ::access((path_ / file).c_str(), X_OK) == 0;
}

std::string_view Folder::first_file(std::initializer_list<std::string_view> names) const {
  const auto* found = std::ranges::find_if(names, [&](auto name) { return has_file(name); });
  return found == names.end() ? "" : *found;
}

std::vector<std::string> Folder::matching(std::string_view pattern) const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (name_matches(pattern, entry.name)) names.push_back(entry.name);
  }
  return names;
}

std::vector<std::string> Folder::ending_in(std::initializer_list<std::string_view> endings) const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    const auto fits = [&](std::string_view ending) { return entry.name.ends_with(ending); };
    if (!entry.is_folder && std::ranges::any_of(endings, fits)) names.push_back(entry.name);
  }
  return names;
}

std::vector<std::string> Folder::subfolders() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (entry.is_folder && !entry.is_link && !entry.name.starts_with('.')) names.push_back(entry.name);
  }
  return names;
}

}  // namespace tenon::project
