#include "disk/exact.hpp"

#include <csignal>

#include <dirent.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

#include <climits>
#include <ctime>

#include "disk/attributes.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

FileType type_in(unsigned mode) {
  if (S_ISREG(mode)) return FileType::file;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::other;
}

std::int64_t nanoseconds_of(const statx_timestamp& time) {
  // Any program may set a time that does not fit, and wrapping round keeps such times apart.
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec);
}

Descriptor open_entry(std::string_view path) {
  return open_exact(path, O_PATH | O_NOFOLLOW);
}

/// Into an empty file. It keeps holes, and shares the blocks where the file system can.
bool copy_content(int from, int to) {
  if (::ioctl(to, FICLONE, from) == 0) return true;
  for (off_t start = 0; (start = ::lseek(from, start, SEEK_DATA)) >= 0;) {
    const off_t end = ::lseek(from, start, SEEK_HOLE);
    if (end < 0 || ::lseek(to, start, SEEK_SET) < 0) return false;
    for (ssize_t count = 1; start < end && count != 0;) {
      count = ::sendfile(to, from, &start, static_cast<std::size_t>(end - start));
      if (count < 0 && errno != EINTR) return false;
    }
  }
  return errno == ENXIO && ::ftruncate(to, ::lseek(from, 0, SEEK_END)) == 0;
}

/// For what a step that failed has left. It is false, and keeps errno.
bool discard(std::string_view path) {
  const int cause = errno;
  remove_tree(path);
  errno = cause;
  return false;
}

}  // namespace

Descriptor open_parent(std::string_view path) {
  return open_exact(parent_of(path), O_PATH | O_DIRECTORY);
}

std::optional<Stamp> stamp_at(int folder, const char* name) {
  struct statx status{};
  if (::statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) !=
      0) {
    return std::nullopt;
  }
  constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
  const std::uint64_t born = (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds_of(status.stx_btime) : 0;
  return Stamp{.type = type_in(status.stx_mode),
               .mode = status.stx_mode & 07777U,
               .links = status.stx_nlink,
               .device = makedev(status.stx_dev_major, status.stx_dev_minor),
               .inode = status.stx_ino,
               .identity = status.stx_ino + (born * odd_multiplier),
               .size = status.stx_size,
               .occupied = status.stx_blocks * 512,
               .modified = nanoseconds_of(status.stx_mtime),
               .changed = nanoseconds_of(status.stx_ctime),
               .is_pipe = S_ISFIFO(status.stx_mode)};
}

std::optional<Stamp> stamp_of(std::string_view path) {
  const Descriptor entry = open_entry(path);
  return entry ? stamp_at(entry.get(), "") : std::nullopt;
}

std::optional<std::string> link_target(std::string_view path) {
  std::array<char, PATH_MAX> target;
  // Most paths are no link, which one call tells. It follows links on the way, so its target is not used.
  if (::readlink(std::string(path).c_str(), target.data(), 1) < 0 && errno == EINVAL) return std::nullopt;
  const Descriptor entry = open_entry(path);
  const auto size = entry ? ::readlinkat(entry.get(), "", target.data(), target.size()) : -1;
  if (size < 0) return std::nullopt;
  return std::string(target.data(), size);
}

bool rename_exact(std::string_view from, std::string_view to, bool replace) {
  const Descriptor source = open_parent(from);
  const Descriptor target = source ? open_parent(to) : Descriptor();
  if (!target) return false;
  const auto rename = [&](unsigned flags) {
    return ::renameat2(source.get(), leaf_of(from).c_str(), target.get(), leaf_of(to).c_str(), flags) == 0;
  };
  if (rename(replace ? 0 : RENAME_NOREPLACE)) return true;
  // Network file systems lack the flag.
  return errno == EINVAL && !stamp_of(to) && rename(0);
}

bool set_mode(std::string_view path, mode_t mode) {
  const Descriptor entry = open_exact(path, O_PATH);
  return entry && ::chmod(path_of(entry).c_str(), mode) == 0;
}

bool set_modified(std::string_view path, std::optional<std::int64_t> nanoseconds) {
  constexpr std::int64_t second = 1000 * millisecond;
  const std::int64_t fraction = ((nanoseconds.value_or(0) % second) + second) % second;
  const std::array<timespec, 2> times{
      {{0, UTIME_OMIT},
       nanoseconds ? timespec{(*nanoseconds - fraction) / second, fraction} : timespec{0, UTIME_NOW}}};
  const Descriptor parent = open_parent(path);
  return parent && ::utimensat(parent.get(), leaf_of(path).c_str(), times.data(), AT_SYMLINK_NOFOLLOW) == 0;
}

bool make_hard_link(std::string_view from, std::string_view to) {
  const Descriptor source = open_parent(from);
  const Descriptor target = source ? open_parent(to) : Descriptor();
  return target && ::linkat(source.get(), leaf_of(from).c_str(), target.get(), leaf_of(to).c_str(), 0) == 0;
}

bool copy_file(std::string_view from, std::string_view to) {
  const Descriptor source = open_exact(from, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  struct stat old{};
  if (!source || ::fstat(source.get(), &old) != 0) return false;
  const Descriptor target = open_exact(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (!target) return false;
  if (!copy_content(source.get(), target.get())) return discard(to);
  keep_owner(target.get(), old);
  copy_attributes(from, target.get());
  return true;
}

bool copy_over(std::string_view from, std::string_view to) {
  const Descriptor source = open_exact(from, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  const Descriptor target =
      source ? open_exact(to, O_WRONLY | O_TRUNC | O_NONBLOCK | O_NOCTTY) : Descriptor();
  if (!target || !copy_content(source.get(), target.get())) return false;
  copy_attributes(from, target.get());
  return true;
}

bool has_a_writer(std::string_view path) {
  const Descriptor file = open_exact(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  // Whoever opens it during the lease raises a signal here, and this one is ignored.
  return file && ::fcntl(file.get(), F_SETSIG, SIGURG) == 0 &&
         ::fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

bool separate_file(const std::string& path, const Stamp& stamp) {
  const std::string staged = staging_path(path);
  if (!open_exact(path, O_WRONLY | O_NONBLOCK) || !copy_file(path, staged)) return false;
  if (set_mode(staged, stamp.mode) && set_modified(staged, stamp.modified) &&
      rename_exact(staged, path, true))
    return true;
  return discard(staged);
}

bool has_room(const std::string& folder, std::uint64_t bytes) {
  constexpr std::uint64_t small = std::uint64_t{1} << 20;
  constexpr std::uint64_t margin = std::uint64_t{64} << 20;
  struct statvfs disk{};
  return bytes < small || ::statvfs(folder.c_str(), &disk) != 0 ||
         disk.f_bavail * disk.f_frsize >= bytes + margin;
}

bool make_folder(std::string_view path, mode_t mode) {
  const Descriptor parent = open_parent(path);
  return parent && ::mkdirat(parent.get(), leaf_of(path).c_str(), mode) == 0;
}

bool make_folders(std::string_view path, mode_t mode) {
  const auto made = [&] { return path == "/" || make_folder(path, mode) || errno == EEXIST; };
  return made() || (errno == ENOENT && make_folders(parent_of(path), mode) && made());
}

bool make_link(std::string_view path, const std::string& target) {
  const Descriptor parent = open_parent(path);
  return parent && ::symlinkat(target.c_str(), parent.get(), leaf_of(path).c_str()) == 0;
}

bool make_named_pipe(std::string_view path) {
  const Descriptor parent = open_parent(path);
  return parent && ::mkfifoat(parent.get(), leaf_of(path).c_str(), 0600) == 0;
}

bool list_entries(int folder, const std::function<void(const char*, const Stamp&)>& visit) {
  alignas(dirent64) std::array<char, 32768> buffer;
  while (true) {
    const auto size = ::getdents64(folder, buffer.data(), buffer.size());
    if (size <= 0) return size == 0 || errno == ENOENT;
    for (const char* place = buffer.data(); place < buffer.data() + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(place);
      place += entry->d_reclen;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      if (entry->d_type != DT_UNKNOWN) {
        visit(entry->d_name, {.type = type_in(DTTOIF(entry->d_type))});
      } else if (const auto stamp = stamp_at(folder, entry->d_name)) {
        visit(entry->d_name, *stamp);
      }
    }
  }
}

std::optional<Entries> entries_of(std::string_view folder) {
  const Descriptor opened = open_exact(folder, O_RDONLY | O_DIRECTORY);
  Entries entries;
  const auto keep = [&](const char* name, const Stamp& stamp) { entries.emplace_back(name, stamp); };
  if (!opened || !list_entries(opened.get(), keep)) return std::nullopt;
  return entries;
}

bool walk_tree(const std::string& folder,
               const std::function<bool(const std::string&, const Stamp&)>& visit) {
  const auto entries = entries_of(folder);
  return entries && std::ranges::all_of(*entries, [&](const auto& entry) {
           const std::string path = child_of(folder, entry.first);
           return !visit(path, entry.second) || !entry.second.is_folder() || walk_tree(path, visit);
         });
}

void reopen_folder(std::string_view path) {
  const auto stamp = stamp_of(path);
  if (stamp && stamp->is_folder() && (stamp->mode & S_IRWXU) != S_IRWXU)
    set_mode(path, stamp->mode | S_IRWXU);
}

bool remove_tree(std::string_view path) {
  const auto unlink = [&](int flags) {
    const Descriptor parent = open_parent(path);
    return parent && ::unlinkat(parent.get(), leaf_of(path).c_str(), flags) == 0;
  };
  if (unlink(0) || errno == ENOENT) return true;
  if (errno != EISDIR) return false;
  if (unlink(AT_REMOVEDIR)) return true;
  reopen_folder(path);
  for (const auto& [name, stamp] : entries_of(path).value_or(Entries())) remove_tree(child_of(path, name));
  return unlink(AT_REMOVEDIR);
}

Result<std::string> read_exact(std::string_view path, std::string_view shown, std::size_t limit) {
  const Descriptor file = open_exact(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  const auto stamp = file ? stamp_at(file.get(), "") : std::nullopt;
  if (!stamp) return fail(system_error("read", shown));
  if (stamp->type != FileType::file)
    return fail(Code::validation, concat(shown, " is not a regular file"), "Name a file.");
  return read_all(file.get(), shown, limit);
}

std::string digest(std::string_view content) {
  return concat(content.size(), '-', std::hash<std::string_view>()(content));
}

std::string staging_path(std::string_view path) {
  return child_of(parent_of(path), concat(".tenon-", random_token(), ".tmp"));
}

bool is_staging_name(std::string_view name) {
  return name.starts_with(".tenon-") && name.ends_with(".tmp");
}

std::int64_t clock_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

}  // namespace tenon::workspace
