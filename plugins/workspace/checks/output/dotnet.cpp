// MSBuild's diagnostics, and `dotnet test`.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// FILE(LINE,COLUMN): error CODE: MESSAGE [PROJECT]
void read_msbuild_diagnostic(std::string_view text, Reading& reading) {
  if (!text.ends_with(']') || !contains(text, "proj")) return;
  for (const auto severity : {Severity::error, Severity::warning}) {
    Scanner line{text};
    const auto place = line.until(concat(": ", name_of(severity), ' '));
    if (!place) continue;
    Problem problem = bracketed_place(*place).value_or(Problem{});
    problem.severity = severity;
    return reading.add(problem, line.rest.substr(0, line.rest.rfind(" [")));
  }
}

/// "at METHOD() in FILE:line LINE". Only code that was built here has a file.
std::optional<Problem> dotnet_frame(std::string_view text) {
  Scanner line{trim(text)};
  const auto file = line.take("at ") && line.until(") in ") ? line.until(":line ") : std::nullopt;
  if (!file || file->starts_with("/_/")) return std::nullopt;
  return Problem{std::string(*file), line.number()};
}

/// A summary in one line, or in the four that start at `at`.
void read_dotnet_counts(Lines lines, std::size_t at, Reading& reading) {
  const auto text = trim(lines[at]);
  const bool one_line =
      contains(text, "! - Failed: ") || contains(text, "!  - Failed: ") || text.starts_with("Test summary: ");
  if (text.starts_with("Tests succeeded: '")) return reading.count({.passed = 1});
  if (!one_line && !text.starts_with("Total tests: ") && !text.starts_with("Test run summary: ")) return;
  constexpr std::size_t longest_summary = 12;
  const auto summary =
      lower_case(join(lines.subspan(at, one_line ? 1 : std::min(lines.size() - at, longest_summary)), " "));
  reading.count({number_after(summary, " passed:") + number_after(summary, " succeeded:"),
                 number_after(summary, " failed:"), number_after(summary, " skipped:")});
}

}  // namespace

void read_dotnet(Lines lines, Reading& reading) {
  const auto starts_next = [](std::string_view text) { return text.starts_with("  Failed "); };
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    read_msbuild_diagnostic(text, reading);
    read_dotnet_counts(lines, at, reading);
    if (text.starts_with("No test is available in ") || text.starts_with("No test matches the given"))
      reading.count({});
    if (Scanner line{text};
        line.take("  Failed ") && at + 1 < lines.size() && lines[at + 1] == "  Error Message:") {
      reading.add(place_after(lines, at, dotnet_frame, starts_next).value_or(Problem{}),
                  text_after(lines, at + 1), line.rest.substr(0, line.rest.rfind(" [")));
    }
  }
}

}  // namespace tenon::checks
