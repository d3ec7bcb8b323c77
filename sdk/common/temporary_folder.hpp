// A new folder that is removed at the end, unless it was renamed.
#pragma once

#include <filesystem>
#include <utility>

#include "tenon/support/file.hpp"

namespace tenon {

class TemporaryFolder {
 public:
  static Result<TemporaryFolder> make_in(const std::filesystem::path& parent) {
    std::error_code fault;
    std::filesystem::create_directories(parent, fault);
    std::filesystem::path path = parent / concat(".tenon-", random_token(), ".tmp");
    if (!fault) std::filesystem::create_directory(path, fault);
    if (fault) return fail(system_error("create a folder in", parent.native(), fault.value()));
    return TemporaryFolder(std::move(path));
  }

  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder() {
    std::error_code ignored;
    if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::filesystem::path path) : path_(std::move(path)) {}
  std::filesystem::path path_;
};

}  // namespace tenon
