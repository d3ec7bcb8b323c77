// Semantic versions and their ranges, as npm writes them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenon::runtime {

struct Version {
  std::array<std::uint64_t, 3> numbers{};
  std::string_view prerelease;

  /// Takes MAJOR.MINOR.PATCH, with an optional -PRERELEASE and +BUILD. It points into `text`.
  static std::optional<Version> parse(std::string_view text);

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version&) const = default;
};

/// Whether `version` is in `range`, or std::nullopt where that is no range. A range is made of `^1.4`,
/// `~1.4.2`, `>=1.2`, `1.x`, `1.2.3`, `1.0 - 2.0` and `*`, joined by spaces or commas (and) and `||` (or).
/// A prerelease is only in a range that names a prerelease of the same three numbers.
std::optional<bool> in_range(const Version& version, std::string_view range);

}  // namespace tenon::runtime
