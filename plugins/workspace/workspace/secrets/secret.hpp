// Tells whether a file holds secrets. Such a file is hidden from the tools, is masked in a sandbox, and
// cannot be changed, since a change would start from what was masked.
#pragma once

#include "disk/exact.hpp"
#include "rules/layout.hpp"

namespace tenon::workspace {

inline constexpr std::string_view secrets_pattern = "files that hold secrets";

struct Secret {
  /// Its hint has the variables' names, and the way to open it.
  Ruling ruling;
  std::string masked;
};

/// `links` are those that led to `path`, and `file` is open on it for reading.
std::optional<Secret> secret_in(const Layout& layout, const std::string& path, int file,
                                const std::vector<std::string>& links = {});
std::optional<Secret> secret_at(const Layout& layout, const std::string& path,
                                const std::vector<std::string>& links = {});

/// Whether a file at `path` would be masked if it held a secret.
bool has_a_secret_name(const Layout& layout, const std::string& path);

}  // namespace tenon::workspace
