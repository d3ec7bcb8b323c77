// The differences between two states, without hidden files.
#pragma once

#include "repository.hpp"

namespace tenon::git {

inline constexpr std::uint32_t default_patch_bytes = 64U << 10;
inline constexpr std::uint32_t most_patch_bytes = 8U << 20;

struct FileLines {
  std::string path;
  std::optional<std::string> from;
  std::uint64_t added = 0;
  std::uint64_t deleted = 0;
  bool binary = false;
  static constexpr auto fields = tenon::fields(
      field("path", &FileLines::path), field("from", &FileLines::from, "The path before it was renamed"),
      field("added", &FileLines::added, "Lines"), field("deleted", &FileLines::deleted, "Lines"),
      field("binary", &FileLines::binary));
};

struct Patch {
  std::vector<FileLines> files;
  std::string patch;
  bool truncated = false;
  static constexpr auto fields =
      tenon::fields(field("files", &Patch::files), field("patch", &Patch::patch, "A unified diff"),
                    field("truncated", &Patch::truncated, "Its end was left out: name fewer paths"));
};

struct Comparison {
  /// Such as {"diff", "--cached"}. Revisions are ids.
  Words command;
  Words paths;
  std::uint32_t context = 3;
  bool counts_only = false;
  std::uint32_t max_bytes = default_patch_bytes;
};

Result<Patch> compare(const Repository& repository, const Comparison& comparison);

/// The diff, or each file's counts where that is absent or cut.
std::string patch_text(const Patch& patch);

/// Drops a last line that has no end, unless it is the only one.
void cut_at_line(std::string& text);

}  // namespace tenon::git
