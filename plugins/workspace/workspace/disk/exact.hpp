// The disk by exact paths: the kernel follows no link on the way, so what was checked is what is opened.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tenon/contracts/workspace.hpp"
#include "tenon/support/open_exact.hpp"

namespace tenon::workspace {

/// What the disk says of one entry. A listing alone gives the type.
struct Stamp {
  FileType type = FileType::other;
  mode_t mode = 0;
  std::uint32_t links = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  /// The inode mixed with its time of birth, since that of a deleted file is given out again at once.
  std::uint64_t identity = 0;
  std::uint64_t size = 0;
  std::uint64_t occupied = 0;  ///< On the disk, which is less for a file with holes.
  std::int64_t modified = 0;   ///< In nanoseconds.
  std::int64_t changed = 0;
  bool is_pipe = false;

  bool operator==(const Stamp&) const = default;
  bool is_folder() const { return type == FileType::folder; }
  bool same_entry(const Stamp& other) const { return device == other.device && inode == other.inode; }
};

/// These leave the cause of a failure in errno.
Descriptor open_parent(std::string_view path);
std::optional<Stamp> stamp_at(int folder, const char* name);
std::optional<Stamp> stamp_of(std::string_view path);
std::optional<std::string> link_target(std::string_view path);
bool rename_exact(std::string_view from, std::string_view to, bool replace = false);
bool set_mode(std::string_view path, mode_t mode);
/// To the present without `nanoseconds`.
bool set_modified(std::string_view path, std::optional<std::int64_t> nanoseconds);
bool make_hard_link(std::string_view from, std::string_view to);
/// A new file, for its owner alone, with the bytes and attributes of `from`.
bool copy_file(std::string_view from, std::string_view to);
/// The same for a file that exists. It stays the same file, for those who have it open too.
bool copy_over(std::string_view from, std::string_view to);
/// Whether any process has it open for writing. False where the kernel does not tell.
bool has_a_writer(std::string_view path);
/// Gives `path` a file of its own in place of one that has other names too.
bool separate_file(const std::string& path, const Stamp& stamp);
bool make_folder(std::string_view path, mode_t mode = 0777);
bool make_folders(std::string_view path, mode_t mode = 0777);
bool make_link(std::string_view path, const std::string& target);
bool make_named_pipe(std::string_view path);
bool list_entries(int folder, const std::function<void(const char* name, const Stamp&)>& visit);

using Entries = std::vector<std::pair<std::string, Stamp>>;
std::optional<Entries> entries_of(std::string_view folder);

/// Gives each entry below `folder`, a folder before what it holds. `visit` says whether to enter it.
bool walk_tree(const std::string& folder, const std::function<bool(const std::string&, const Stamp&)>& visit);

/// A path that leads to what an open descriptor stands for, and to nothing else.
inline std::string path_of(const Descriptor& opened) {
  return concat("/proc/self/fd/", opened.get());
}

/// Whether a copy of that size leaves the user's other programs room on the disk of `folder`.
bool has_room(const std::string& folder, std::uint64_t bytes);
/// Gives the owner back the use of a folder, which `chmod` can take away.
void reopen_folder(std::string_view path);
/// Removes a file, a link or a folder with all that it holds.
bool remove_tree(std::string_view path);

Result<std::string> read_exact(std::string_view path, std::string_view shown,
                               std::size_t limit = default_read_limit);

/// Stands for a content. It detects accidents, not forgeries.
std::string digest(std::string_view content);

/// A new name in the folder of `path`, for something on its way in or out.
std::string staging_path(std::string_view path);
bool is_staging_name(std::string_view name);

/// The clock that stamps files.
std::int64_t clock_now();
inline constexpr std::int64_t millisecond = 1'000'000;
inline constexpr std::int64_t one_day = 86'400'000 * millisecond;

}  // namespace tenon::workspace
