// Takes a line of output apart, from its left.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "tenon/contracts/checks.hpp"

namespace tenon::checks {

struct Scanner {
  std::string_view rest;

  bool take(std::string_view text) {
    if (!rest.starts_with(text)) return false;
    rest.remove_prefix(text.size());
    return true;
  }

  /// What comes before `separator`. Both are dropped.
  std::optional<std::string_view> until(std::string_view separator) {
    const auto end = rest.find(separator);
    if (end == std::string_view::npos) return std::nullopt;
    const auto before = rest.substr(0, end);
    rest.remove_prefix(end + separator.size());
    return before;
  }

  std::optional<std::uint32_t> number() {
    std::uint32_t value = 0;
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (fault != std::errc()) return std::nullopt;
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return value;
  }

  Scanner& skip(std::string_view letters = " \t") {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(letters)));
    return *this;
  }

  /// FILE:LINE or FILE:LINE:COLUMN, as a problem without a message.
  std::optional<Problem> place() {
    Scanner ahead = *this;
    ahead.take("file://");
    const auto file = ahead.until(":");
    const auto line = ahead.number();
    if (!file || !line || file->empty() || file->starts_with(' ')) return std::nullopt;
    // Without these it is a time of day, or the like.
    if (file->find_first_of("./") == std::string_view::npos && *file != "Makefile") return std::nullopt;
    Problem problem{std::string(*file), line};
    *this = ahead;
    if (ahead.take(":")) problem.column = ahead.number();
    if (problem.column) *this = ahead;
    return problem;
  }
};

/// FILE(LINE,COLUMN) at the start of `text`, as Microsoft's compilers write it.
inline std::optional<Problem> bracketed_place(std::string_view text) {
  const auto open = text.rfind('(');
  Scanner numbers{text.substr(open + 1)};
  const auto line = numbers.number();
  if (open == std::string_view::npos || !line || !numbers.take(",")) return std::nullopt;
  return Problem{std::string(trim(text.substr(0, open))), line, numbers.number()};
}

/// The N in "Failures: N", where `label` is "Failures:". It is 0 where the summary has no such part.
inline std::uint64_t number_after(std::string_view summary, std::string_view label) {
  Scanner line{summary};
  return line.until(label) ? line.skip().number().value_or(0) : 0;
}

/// The N in "N passed", where `word` is "passed". It is 0 where the summary has no such part.
inline std::uint64_t count_of(std::string_view summary, std::string_view word) {
  const auto end = summary.find(concat(' ', word));
  if (end == std::string_view::npos) return 0;
  const auto before = summary.substr(0, end);
  return Scanner{before.substr(before.find_last_not_of("0123456789") + 1)}.number().value_or(0);
}

}  // namespace tenon::checks
