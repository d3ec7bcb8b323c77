#include "abridging.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::sandbox {
namespace {

/// With its notes, a success stays within 8 KB.
constexpr std::size_t longest_success = 7000;
constexpr std::size_t longest_failure = 12000;
constexpr std::size_t room_for_a_success = 4000;
constexpr std::size_t widest_shown_line = 500;

template <std::size_t Count>
bool holds_any(std::string_view line, const std::array<std::string_view, Count>& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(line, part); });
}

/// The name of a test that passes may speak of errors too.
bool tells_of_a_pass(std::string_view line) {
  constexpr auto starts = std::to_array<std::string_view>({"ok ", "# Subtest", "=== RUN", "✓", "✔", "√"});
  line = trim(line);
  return line.ends_with(" ok") || contains(line, "PASS") ||
         std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

bool reports_a_fault(std::string_view line) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"not ok ", "FAIL", "ERROR", "error:", "Error:", "error[", ": error ", "Exception", "Traceback",
       "panic", "fatal", "undefined reference", "✗", "✖", "●"});
  return holds_any(line, marks) && !tells_of_a_pass(line);
}

bool hints_at_a_fault(std::string_view line) {
  constexpr auto words =
      std::to_array<std::string_view>({"error", "fail", "assert", "expected", "denied", "not found"});
  return holds_any(lower_case(line), words) && !tells_of_a_pass(line);
}

std::string within_width(std::string_view line) {
  if (line.size() <= widest_shown_line) return std::string(line);
  const auto start = utf8_prefix(line, widest_shown_line / 2);
  const auto end = line.substr(utf8_prefix(line, line.size() - widest_shown_line / 2).size());
  return concat(start, '[', line.size() - start.size() - end.size(), " bytes left out]", end);
}

/// Chooses among the lines of one stream.
class Abridgement {
 public:
  explicit Abridgement(std::string_view stream) : lines_(split(stream, '\n')) {
    lines_.pop_back();
    kept_.resize(lines_.size());
  }

  std::size_t line_count() const { return lines_.size(); }

  void keep_ends(std::size_t room) {
    const auto all = std::views::iota(std::size_t{0}, lines_.size());
    std::size_t for_start = room / 3;
    room -= for_start;
    keep(all, for_start);
    room += for_start;
    keep(all | std::views::reverse, room);
  }

  /// The first faults come first, since the later ones often follow from them.
  void keep_faults(bool (*is_fault)(std::string_view), std::size_t lines_after, std::size_t& room) {
    constexpr std::size_t lines_before = 2;
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      if (!is_fault(lines_[line])) continue;
      const auto around = std::views::iota(line - std::min(line, lines_before),
                                           std::min(lines_.size(), line + lines_after + 1));
      if (!keep(around, room)) return;
    }
  }

  std::string text(std::size_t first_number) const {
    std::string shown;
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      const std::size_t start = line;
      while (line < lines_.size() && !kept_[line]) ++line;
      if (line > start)
        shown += concat("[lines ", first_number + start, '-', first_number + line - 1, " left out]\n");
      if (line < lines_.size()) shown += within_width(lines_[line]) + '\n';
    }
    return shown;
  }

 private:
  /// False once the room is used up.
  bool keep(const auto& numbers, std::size_t& room) {
    for (const std::size_t line : numbers) {
      const std::size_t size = kept_[line] ? 0 : within_width(lines_[line]).size() + 1;
      if (size > room) return false;
      room -= size;
      kept_[line] = true;
    }
    return true;
  }

  std::vector<std::string_view> lines_;
  std::vector<bool> kept_;
};

}  // namespace

bool Printed::is_long() const {
  return out.size() + err.size() > (failed ? longest_failure : longest_success);
}

std::string Printed::abridged() const {
  const std::size_t for_ends = failed ? longest_failure / 2 : room_for_a_success;
  // Each stream has half, and what the other does not need.
  const std::size_t for_err = std::min(err.size(), for_ends - std::min(out.size(), for_ends / 2));
  Abridgement of_out(out);
  Abridgement of_err(err);
  of_out.keep_ends(for_ends - for_err);
  of_err.keep_ends(for_err);
  if (failed) {
    std::size_t room = longest_failure - for_ends;
    for (Abridgement* stream : {&of_err, &of_out}) stream->keep_faults(reports_a_fault, 20, room);
    room = std::min(room, longest_failure / 8);
    for (Abridgement* stream : {&of_err, &of_out}) stream->keep_faults(hints_at_a_fault, 3, room);
  }
  return of_out.text(1) + of_err.text(1 + of_out.line_count());
}

}  // namespace tenon::sandbox
