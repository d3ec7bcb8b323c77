#include "folder.hpp"

#include <system_error>
#include <utility>

#include "tenon/support/glob.hpp"

namespace tenon::project {

Folder::Folder(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code fault;
  for (std::filesystem::directory_iterator entry(path_, fault), end; !fault && entry != end;
       entry.increment(fault)) {
    std::error_code dangling;
    const bool is_folder = entry->is_directory(dangling);
    if (!dangling) is_folder_.emplace(entry->path().filename(), is_folder);
  }
}

bool Folder::has_file(std::string_view name) const {
  const auto found = is_folder_.find(name);
  return found != is_folder_.end() && !found->second;
}

bool Folder::has_folder(std::string_view name) const {
  const auto found = is_folder_.find(name);
  return found != is_folder_.end() && found->second;
}

std::string_view Folder::first_file(std::initializer_list<std::string_view> names) const {
  const auto* found = std::ranges::find_if(names, [&](auto name) { return has_file(name); });
  return found == names.end() ? "" : *found;
}

std::vector<std::string> Folder::matching(std::string_view pattern) const {
  std::vector<std::string> names;
  for (const auto& entry : is_folder_) {
    if (name_matches(pattern, entry.first)) names.push_back(entry.first);
  }
  return names;
}

std::vector<std::string> Folder::subfolders() const {
  std::vector<std::string> names;
  for (const auto& [name, is_folder] : is_folder_) {
    if (is_folder && !name.starts_with('.')) names.push_back(name);
  }
  return names;
}

}  // namespace tenon::project
