#include "system.hpp"

#include <dirent.h>

#include <memory>

#include "paths.hpp"
#include "tenon/support/file.hpp"

namespace tenon::sandbox {
namespace {

void cover_private_entries(const std::string& folder, std::vector<workspace::Mount>& covers) {
  const auto close_listing = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(::opendir(folder.c_str()));
  if (!listing) return;
  while (const dirent* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    struct stat status{};
    if (entry->d_type == DT_LNK || name == "." || name == ".." ||
        ::fstatat(::dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    if (S_ISDIR(status.st_mode) && (status.st_mode & S_IXOTH) != 0) {
      cover_private_entries(concat(folder, '/', name), covers);
    } else if (S_ISDIR(status.st_mode)) {
      covers.push_back({workspace::MountKind::hidden_folder, concat(folder, '/', name)});
    } else if ((status.st_mode & S_IROTH) == 0 && status.st_size > 0) {
      covers.push_back({workspace::MountKind::hidden_file, concat(folder, '/', name)});
    }
  }
}

}  // namespace

bool is_system_path(std::string_view path) {
  return std::ranges::any_of(system_folders, [&](std::string_view folder) { return lies_in(path, folder); });
}

std::vector<workspace::Mount> system_secrets() {
  std::vector<workspace::Mount> covers;
  if (::geteuid() == 0) {
    for (const char* folder : {"/etc", "/usr/local/etc"}) cover_private_entries(folder, covers);
  } else if (const char* keys = "/etc/ssl/private"; ::access(keys, X_OK) == 0) {
    covers.push_back({workspace::MountKind::hidden_folder, keys});
  }
  return covers;
}

}  // namespace tenon::sandbox
