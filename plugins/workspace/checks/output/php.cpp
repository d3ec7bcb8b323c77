// PHPUnit.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

std::optional<Problem> own_php_frame(std::string_view text) {
  Scanner line{text};
  auto problem = line.place();
  return problem && line.rest.empty() && problem->file->ends_with(".php") && !contains(text, "/vendor/")
             ? problem
             : std::nullopt;
}

}  // namespace

void read_phpunit(Lines lines, Reading& reading) {
  bool in_failures = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    Scanner line{text};
    if (line.take("There was ") || line.take("There were ")) {
      in_failures = line.number() && (line.take(" failure") || line.take(" error"));
    } else if (in_failures && is_numbered(text) && contains(text, "::")) {
      reading.add(place_after(lines, at, own_php_frame, is_numbered).value_or(Problem{}),
                  text_after(lines, at), numbered_title(text));
    } else if (text == "No tests executed!") {
      reading.count_none();
    } else if (line.take("OK (") && contains(text, " assertion")) {
      reading.count({.passed = count_of(text, "test")});
    } else if (line.take("Tests: ") && contains(text, ", Assertions: ")) {
      reading.count_total(line.number().value_or(0),
                          number_after(text, "Failures:") + number_after(text, "Errors:"),
                          number_after(text, "Skipped:") + number_after(text, "Incomplete:"));
    }
  }
}

}  // namespace tenon::checks
