// The log of a session's changes, as text. A later record of a path replaces an earlier one. This does no
// I/O.
#pragma once

#include <map>

#include "undo/mark.hpp"

namespace tenon::workspace {

inline constexpr std::string_view log_mark = "tenon undo log 2\n";

/// Where the former content of a file is to be had.
enum class Keeping : std::uint8_t {
  needless,
  stored,
  /// It was only moved, or got another mode or name. So it is in the project, under one of the log's paths.
  in_project,
  lost,
};
constexpr auto names_of(Keeping /*any*/) {
  return std::array{"needless", "stored", "in_project", "lost"};
}

struct Edit {
  Mark before;
  Mark left;
  Keeping keeping = Keeping::needless;
  std::string file;    ///< The name of the stored file.
  std::string theirs;  ///< That of someone else's version, which the session changed again.
  /// It is being changed, so `left` is not final.
  bool open = false;
  /// Someone else changed it in between.
  bool mixed = false;
  bool by_tool = false;

  bool is_change() const { return !before.is_like(left) || !theirs.empty(); }
};

/// By absolute path.
using Edits = std::map<std::string, Edit, std::less<>>;

inline Effect effect_of(bool was_file, bool is_file) {
  if (!was_file) return Effect::added;
  return is_file ? Effect::changed : Effect::deleted;
}

inline void put_output_last(std::vector<Changed>& changed) {
  std::ranges::sort(changed, {}, [](const Changed& it) { return std::tie(it.build_output, it.path); });
}

struct Log {
  Edits edits;
  /// Its size without a last record that a kill cut short.
  std::size_t whole = 0;
};

/// `name` is for messages.
Result<Log> parse_log(std::string_view root, std::string_view text, std::string_view name);
std::string record_of(std::string_view root, const std::string& path, const Edit& edit);
/// It takes the path out of the log.
std::string removal_of(std::string_view root, const std::string& path);

}  // namespace tenon::workspace
