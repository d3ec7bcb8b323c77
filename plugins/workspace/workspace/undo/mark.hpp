// What is at a path at one moment, in enough detail to tell later whether it is still so.
#pragma once

#include <string>

#include "disk/exact.hpp"

namespace tenon::workspace {

struct Mark {
  /// Absent where nothing is.
  std::optional<FileType> type;
  mode_t mode = 0;
  std::uint64_t identity = 0;
  std::uint64_t size = 0;
  std::int64_t modified = 0;
  /// A link's target, `pipe` for a named pipe, or a file's digest. Without one, a file is known by its size
  /// and its time.
  std::string content;
  /// See attributes_of(). Only a path whose attributes the session has changed has them marked.
  std::optional<std::string> attributes{};

  /// The largest file that gets a digest.
  static constexpr std::uint64_t largest_read = std::uint64_t{16} << 20;

  static Mark of(const std::string& path, const std::optional<Stamp>& stamp, bool by_content);
  /// Gives a file's mark the digest of `file`, whatever its size.
  void add_digest(const std::string& file);
  /// For a file that someone else changed before it could be marked. Nothing fits it.
  static Mark unknown() { return {.type = FileType::file, .content = "unknown"}; }
  static Mark parse(std::string_view text);
  std::string text() const;

  bool is_folder() const { return type == FileType::folder; }
  bool is_pipe() const { return type == FileType::other && !content.empty(); }
  /// As a diff counts them.
  bool is_file() const { return type == FileType::file || type == FileType::link; }
  /// Whether a list of changes counts it.
  bool is_listed() const { return is_file() || is_pipe(); }
  /// Whether `path`, which has that stamp, is as marked. A copy with the same time counts.
  bool fits(const std::string& path, const std::optional<Stamp>& stamp) const;
  /// Whether nothing has changed between two marks of one path.
  bool is_like(const Mark& other) const;
};

}  // namespace tenon::workspace
