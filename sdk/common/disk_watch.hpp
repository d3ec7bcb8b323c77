// Tells when a command or a worker is about to fill a disk.
#pragma once

#include <sys/statvfs.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tenon::confinement {

class DiskWatch {
 public:
  /// Without a margin it is 1 GiB, or a tenth of a small disk.
  void watch(const std::vector<std::string>& folders, std::optional<std::uint64_t> margin) {
    margin_ = margin;
    for (const std::string& folder : folders) disks_.push_back({folder});
  }

  /// What is taken from now on counts.
  void begin() {
    constexpr std::uint64_t usual_margin = std::uint64_t{1} << 30;
    constexpr std::uint64_t grace = std::uint64_t{32} << 20;
    for (Disk& disk : disks_) {
      const Room room = room_at(disk.folder);
      // On a disk that is short of room already, a command can still look around and clean up.
      disk.floor = std::min(margin_.value_or(std::min(usual_margin, room.total / 10)),
                            room.free - std::min(grace, room.free / 4));
    }
  }

  bool is_short() const {
    return std::ranges::any_of(disks_, [](const Disk& disk) {
      const Room room = room_at(disk.folder);
      return room.total > 0 && room.free < disk.floor;
    });
  }

 private:
  struct Disk {
    std::string folder;
    std::uint64_t floor = 0;
  };
  struct Room {
    std::uint64_t total = 0;
    std::uint64_t free = 0;
  };

  static Room room_at(const std::string& folder) {
    struct statvfs disk{};
    if (::statvfs(folder.c_str(), &disk) != 0) return {};
    return {disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize};
  }

  std::optional<std::uint64_t> margin_;
  std::vector<Disk> disks_;
};

}  // namespace tenon::confinement
