// Semantic versions and their ranges, as npm writes them.
#pragma once

#include <array>
#include <charconv>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "tenon/support/text.hpp"

namespace tenon {

struct Version {
  std::array<std::uint64_t, 3> numbers{};
  std::string_view prerelease;

  /// Takes MAJOR.MINOR.PATCH, with an optional -PRERELEASE and +BUILD. It points into `text`.
  static std::optional<Version> parse(std::string_view text);

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version&) const = default;
};

namespace detail {

inline std::optional<std::uint64_t> version_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool padded = text.size() > 1 && text.front() == '0';
  if (fault != std::errc() || end != text.data() + text.size() || padded || number > (1ULL << 53)) return {};
  return number;
}

inline bool are_version_labels(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), [](std::string_view label) {
    return !label.empty() && lower_case(label).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") ==
                                 std::string_view::npos;
  });
}

/// A version of which only the first `given` numbers are written.
struct PartialVersion {
  Version version;
  std::size_t given = 0;

  /// Whether `other` starts with the same `count` numbers.
  bool shares(const Version& other, std::size_t count) const {
    return std::equal(other.numbers.begin(), other.numbers.begin() + count, version.numbers.begin());
  }
};

inline std::optional<PartialVersion> parse_partial_version(std::string_view text) {
  PartialVersion partial;
  if (const auto plus = text.find('+'); plus != std::string_view::npos) {
    if (!are_version_labels(text.substr(plus + 1))) return {};
    text = text.substr(0, plus);
  }
  if (const auto dash = text.find('-'); dash != std::string_view::npos) {
    partial.version.prerelease = text.substr(dash + 1);
    if (!are_version_labels(partial.version.prerelease)) return {};
    text = text.substr(0, dash);
  }
  for (std::size_t place = 0;; ++place) {
    const auto dot = text.find('.');
    const auto part = text.substr(0, dot);
    if (place == 3) return {};
    if (part != "x" && part != "X" && part != "*") {
      const auto number = version_number(part);
      if (!number || partial.given != place) return {};
      partial.version.numbers.at(partial.given++) = *number;
    }
    if (dot == std::string_view::npos) break;
    text.remove_prefix(dot + 1);
  }
  if (partial.given < 3 && !partial.version.prerelease.empty()) return {};
  return partial;
}

inline std::optional<bool> compare_version(const Version& version, std::string_view sign,
                                           const PartialVersion& bound) {
  const bool same = bound.given == 3 ? version == bound.version : bound.shares(version, bound.given);
  const bool above = !same && version > bound.version;
  if (sign.empty() || sign == "=") return same;
  if (sign == ">") return above;
  if (sign == ">=") return same || above;
  if (sign == "<") return !same && !above;
  if (sign == "<=") return !above;
  if (sign == "~") return (same || above) && bound.shares(version, std::min<std::size_t>(bound.given, 2));
  if (sign != "^") return {};
  const auto& numbers = bound.version.numbers;
  const std::size_t fixed = numbers[0] != 0 ? 1 : numbers[1] != 0 ? 2 : 3;
  return (same || above) && bound.shares(version, std::min(bound.given, fixed));
}

inline std::optional<bool> in_every_bound(const Version& version, std::string_view text) {
  bool inside = true;
  bool admitted = version.prerelease.empty();
  bool after_hyphen = false;
  text = trim(text, " ,");
  if (text.empty()) return {};
  while (!text.empty()) {
    auto sign = text.substr(0, text.find_first_not_of("<>=~^"));
    text = trim(text.substr(sign.size()));
    auto written = text.substr(0, text.find_first_of(" ,"));
    text = trim(text.substr(written.size()), " ,");
    if (sign.empty() && std::exchange(after_hyphen, false)) {
      sign = "<=";
    } else if (sign.empty() && text.starts_with("- ")) {
      sign = ">=";
      after_hyphen = true;
      text = trim(text.substr(2));
    }
    if (written.starts_with('v')) written.remove_prefix(1);
    const auto bound = parse_partial_version(written);
    const auto holds = bound ? compare_version(version, sign, *bound) : std::nullopt;
    if (!holds) return {};
    inside = inside && *holds;
    admitted = admitted || (!bound->version.prerelease.empty() && bound->shares(version, 3));
  }
  if (after_hyphen) return {};
  return inside && admitted;
}

}  // namespace detail

inline std::optional<Version> Version::parse(std::string_view text) {
  const auto partial = detail::parse_partial_version(text);
  if (!partial || partial->given < 3) return {};
  return partial->version;
}

inline std::strong_ordering Version::operator<=>(const Version& other) const {
  if (numbers != other.numbers) return numbers <=> other.numbers;
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  const auto ours = split(prerelease, '.');
  const auto theirs = split(other.prerelease, '.');
  for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    if (ours[i] == theirs[i]) continue;
    const auto our_number = detail::version_number(ours[i]);
    const auto their_number = detail::version_number(theirs[i]);
    if (our_number && their_number) return *our_number <=> *their_number;
    if (our_number || their_number) return their_number.has_value() <=> our_number.has_value();
    return ours[i] <=> theirs[i];
  }
  return ours.size() <=> theirs.size();
}

/// Whether `version` is in `range`, or std::nullopt where that is no range. A range is made of `^1.4`,
/// `~1.4.2`, `>=1.2`, `1.x`, `1.2.3`, `1.0 - 2.0` and `*`, joined by spaces or commas (and) and `||` (or).
/// A prerelease is only in a range that names a prerelease of the same three numbers.
inline std::optional<bool> in_range(const Version& version, std::string_view range) {
  bool inside = false;
  while (true) {
    const auto bar = range.find("||");
    const auto holds = detail::in_every_bound(version, range.substr(0, bar));
    if (!holds) return {};
    inside = inside || *holds;
    if (bar == std::string_view::npos) return inside;
    range.remove_prefix(bar + 2);
  }
}

}  // namespace tenon
