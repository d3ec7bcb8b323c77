// What kind of disk a path is on.
#pragma once

#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <optional>

#include "tenon/support/file.hpp"

namespace tenon {

/// `path`, or the nearest folder above it that exists.
inline std::filesystem::path existing_part(std::filesystem::path path) {
  while (::access(path.c_str(), F_OK) != 0 && path.has_relative_path()) path = path.parent_path();
  return path.empty() ? "." : path;
}

/// Its type, such as nfs or fuse.sshfs, if another machine may have the same files.
inline std::optional<std::string> network_file_system_at(const std::filesystem::path& path) {
  constexpr auto networked = std::to_array<std::pair<std::uint32_t, const char*>>({{0x6969, "nfs"},
                                                                                   {0x517B, "smb"},
                                                                                   {0xFF534D42, "cifs"},
                                                                                   {0xFE534D42, "smb3"},
                                                                                   {0x01021997, "9p"},
                                                                                   {0x00C36400, "ceph"},
                                                                                   {0x5346414F, "afs"},
                                                                                   {0x6B414653, "afs"},
                                                                                   {0x0BD00BD0, "lustre"},
                                                                                   {0x47504653, "gpfs"},
                                                                                   {0x01161970, "gfs2"},
                                                                                   {0x7461636F, "ocfs2"},
                                                                                   {0x786F4256, "vboxsf"}});
  constexpr std::uint32_t fuse = 0x65735546;
  const auto existing = existing_part(path);
  struct statfs disk{};
  if (::statfs(existing.c_str(), &disk) != 0) return std::nullopt;
  const auto magic = static_cast<std::uint32_t>(disk.f_type);
  for (const auto& [known, name] : networked) {
    if (magic == known) return name;
  }
  struct stat status{};
  if (magic != fuse || ::stat(existing.c_str(), &status) != 0) return std::nullopt;
  // Any program can serve one of these, so only a few count as local.
  constexpr std::array local{"fuseblk", "fuse.fuse-overlayfs", "fuse.gocryptfs", "fuse.encfs"};
  const std::string mounts = read_file("/proc/self/mountinfo").value_or("");
  const std::string device = concat(' ', major(status.st_dev), ':', minor(status.st_dev), ' ');
  const auto dash = mounts.find(" - ", mounts.find(device));
  if (dash == std::string::npos) return "fuse";
  const std::string type = mounts.substr(dash + 3, mounts.find(' ', dash + 3) - dash - 3);
  return has(local, type) ? std::nullopt : std::optional(type);
}

}  // namespace tenon
