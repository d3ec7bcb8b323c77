// Knows the modules in a folder at the cost of one stat each, at most: a manifest is parsed only when it
// changes.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernel/catalog/module_folder.hpp"
#include "kernel/catalog/stamp.hpp"
#include "kernel/catalog/summary.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

struct Installed {
  std::string_view parent;     ///< The folder that was searched.
  std::string_view subfolder;  ///< Its subfolder that holds module.json.
  std::string_view parts;      ///< From record_parts(), where the index has them.
  Stamp stamp;                 ///< Of that module.json, as the index keeps it.
  /// Of its library, if that passed check_library_file() when the manifest was read.
  Stamp sound_library = Stamp::unknown();
  Manifest manifest;

  std::filesystem::path folder() const { return std::filesystem::path(parent) / subfolder; }
};

/// When a cached index is compared with the manifests: before it is used, or while it is.
enum class Checking : std::uint8_t { first, alongside };

class FolderIndex {
 public:
  /// A missing folder has no modules. A cache that is damaged or cannot be written only costs time.
  FolderIndex(const ModuleFolder& folder, const std::filesystem::path& cache_folder, Checking checking);
  ~FolderIndex();
  FolderIndex(const FolderIndex&) = delete;
  FolderIndex& operator=(const FolderIndex&) = delete;

  /// Waits for the check. If it fails, all that was concluded from this index must be dropped.
  bool confirm();

  const std::string& folder() const { return folder_; }
  /// The modules' parent. An installer's folder is a link to its latest set, and this is where that led at
  /// the start: a module that boots late must still be the one whose manifest the host has read.
  const std::string& pinned() const { return pinned_; }
  /// In the order of their subfolders' names.
  const std::vector<Installed>& modules() const { return modules_; }
  /// Why the folder could not be read, or 0.
  int fault() const { return fault_; }

 private:
  class Check;

  std::string folder_;
  std::string pinned_;
  /// For an installer's set, it has a lock that says that the set is in use.
  Descriptor opened_;
  std::shared_ptr<const char> cached_;
  std::string rebuilt_;
  std::vector<Installed> modules_;
  int fault_ = 0;
  std::unique_ptr<Check> check_;
};

}  // namespace tenon::runtime
