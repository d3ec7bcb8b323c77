// Remembers which library files were found to match their manifests, so that a boot need not ask again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace tenon::runtime {

/// Safe to use from any thread. A cache that is damaged or cannot be written only costs time.
class CheckedLibraries {
 public:
  /// Stands for one state of a library's file together with one description. 0 is never remembered.
  using Key = std::uint64_t;
  static Key key_of(const std::string& library, std::uint64_t code_fingerprint);

  explicit CheckedLibraries(std::filesystem::path file) : file_(std::move(file)) {}

  bool contains(Key key);
  void add(Key key);
  void save();

 private:
  std::filesystem::path file_;
  std::mutex mutex_;
  std::optional<std::vector<Key>> stored_;  // Sorted.
  std::vector<Key> used_;
  bool added_ = false;
};

}  // namespace tenon::runtime
