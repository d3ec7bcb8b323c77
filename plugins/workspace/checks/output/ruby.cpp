// RSpec, Minitest and test-unit.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// "FILE:LINE:in `METHOD'", after a hash in RSpec, if it is in the project's own code.
std::optional<Problem> own_ruby_frame(std::string_view text) {
  Scanner line{trim(text, " #")};
  auto problem = line.place();
  if (!problem || !problem->file->ends_with(".rb")) return std::nullopt;
  return contains(text, "/gems/") || contains(text, "/lib/ruby/") ? std::nullopt : problem;
}

/// The message is all that stands between the heading and the stack.
void read_rspec_failure(Lines lines, std::size_t at, std::string_view test, Reading& reading) {
  constexpr std::size_t most_lines = 8;
  std::vector<std::string_view> message;
  for (const auto text : lines.subspan(at + 1, std::min(lines.size() - at - 1, most_lines))) {
    if (trim(text).starts_with("# ")) break;
    if (!trim(text).empty()) message.push_back(trim(text));
  }
  reading.add(place_after(lines, at, own_ruby_frame, is_numbered).value_or(Problem{}), join(message, "; "),
              test);
}

/// After "Failure:" or "Error:" comes "TEST [FILE:LINE]:" or "TEST:", and then the message.
void read_minitest_failure(Lines lines, std::size_t at, Reading& reading) {
  if (at + 2 >= lines.size() || !contains(lines[at + 1], "#") || !lines[at + 1].ends_with(':')) return;
  Scanner heading{trim(lines[at + 1], ":")};
  const auto test = heading.until(" [");
  auto problem = test ? heading.place() : place_after(lines, at + 1, own_ruby_frame, is_numbered);
  const auto more =
      at + 3 < lines.size() && lines[at + 3].starts_with("  Actual: ") ? trim(lines[at + 3]) : "";
  reading.add(problem.value_or(Problem{}), concat(lines[at + 2], more.empty() ? "" : "; ", more),
              test.value_or(heading.rest));
}

/// "Failure: TEST(CLASS)" or "Error: TEST(CLASS): MESSAGE", between rules.
void read_test_unit_failure(Lines lines, std::size_t at, Reading& reading) {
  Scanner line{lines[at]};
  if (at == 0 || !lines[at - 1].starts_with("==========") ||
      !(line.take("Failure: ") || line.take("Error: ")))
    return;
  const auto test = line.until("): ");
  const auto problem =
      place_after(lines, at, own_ruby_frame, [](auto text) { return text.starts_with("====="); });
  reading.add(problem.value_or(Problem{}), test ? line.rest : "an assertion failed",
              test ? concat(*test, ')') : line.rest);
}

void read_ruby_counts(std::string_view text, Reading& reading) {
  Scanner line{text};
  const auto total = line.number();
  if (!total || !contains(text, " failure")) return;
  const auto failed = count_of(text, "failure");
  if (line.take(" example")) {
    reading.count_total(*total, failed, count_of(text, "pending"));
  } else if (contains(text, " assertions, ")) {
    reading.count_total(*total, failed + count_of(text, "errors"),
                        count_of(text, "skips") + count_of(text, "pendings") + count_of(text, "omissions"));
  }
}

}  // namespace

void read_ruby(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    const auto title = numbered_title(text);
    read_ruby_counts(text, reading);
    read_test_unit_failure(lines, at, reading);
    if (title == "Failure:" || title == "Error:" || text == "Failure:" || text == "Error:") {
      read_minitest_failure(lines, at, reading);
    } else if (text.starts_with("An error occurred while loading ") ||
               (!title.empty() && text_after(lines, at).starts_with("Failure/Error:"))) {
      read_rspec_failure(lines, at, title, reading);
    }
  }
}

}  // namespace tenon::checks
