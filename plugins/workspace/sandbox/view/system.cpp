#include "system.hpp"

#include <dirent.h>

#include <ctime>
#include <memory>

#include "frames.hpp"
#include "paths.hpp"

namespace tenon::sandbox {
namespace {

/// Pairs of words: "file" or "folder" and what must be covered, or a stamp and the folder that had it.
using Findings = std::vector<std::string>;

std::string change_stamp(const std::string& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return "missing";
  return concat(status.st_ino, ' ', status.st_ctim.tv_sec, ' ', status.st_ctim.tv_nsec);
}

void find_private_entries(const std::string& folder, Findings& found) {
  found.insert(found.end(), {change_stamp(folder), folder});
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
      find_private_entries(concat(folder, '/', name), found);
    } else if (S_ISDIR(status.st_mode) || ((status.st_mode & S_IROTH) == 0 && status.st_size > 0)) {
      found.insert(found.end(), {S_ISDIR(status.st_mode) ? "folder" : "file", concat(folder, '/', name)});
    }
  }
}

/// A file's own change, such as chmod, shows in no folder's stamp. Hence the age.
std::optional<Findings> recall_findings(const std::filesystem::path& memo) {
  constexpr std::time_t most_seconds = 60;
  struct stat status{};
  if (::stat(memo.c_str(), &status) != 0 || std::abs(std::time(nullptr) - status.st_mtime) > most_seconds)
    return std::nullopt;
  Findings found = unpack(read_file(memo).value_or(""));
  if (found.size() % 2 == 0 || found.back() != "end") return std::nullopt;
  found.pop_back();
  for (std::size_t i = 0; i < found.size(); i += 2) {
    if (found[i] != "file" && found[i] != "folder" && found[i] != change_stamp(found[i + 1]))
      return std::nullopt;
  }
  return found;
}

Findings search_system(const std::filesystem::path& memo) {
  if (auto recalled = recall_findings(memo)) return std::move(*recalled);
  Findings found;
  for (const char* folder : {"/etc", "/usr/local/etc"}) find_private_entries(folder, found);
  std::ignore = replace_file(memo, pack(found) + pack({"end"}), {.mode = 0600, .durable = false});
  return found;
}

}  // namespace

bool is_system_path(std::string_view path) {
  return std::ranges::any_of(system_folders, [&](std::string_view folder) { return lies_in(path, folder); });
}

std::vector<workspace::Mount> system_secrets(const std::filesystem::path& memo) {
  std::vector<workspace::Mount> covers;
  if (::geteuid() != 0) {
    if (const char* keys = "/etc/ssl/private"; ::access(keys, X_OK) == 0)
      covers.push_back({workspace::MountKind::hidden_folder, keys});
    return covers;
  }
  const Findings found = search_system(memo);
  for (std::size_t i = 0; i < found.size(); i += 2) {
    if (found[i] == "file") covers.push_back({workspace::MountKind::hidden_file, found[i + 1]});
    if (found[i] == "folder") covers.push_back({workspace::MountKind::hidden_folder, found[i + 1]});
  }
  return covers;
}

}  // namespace tenon::sandbox
