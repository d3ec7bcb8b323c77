// gcc, clang and the linker, and the many programs that report as they do.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// FILE:LINE:COLUMN: error: MESSAGE
bool read_diagnostic(Scanner line, Reading& reading) {
  auto problem = line.place();
  if (!problem || !line.take(": ")) return false;
  if (line.take("warning: ")) {
    problem->severity = Severity::warning;
  } else if (!line.take("error: ") && !line.take("fatal error: ") && !line.take("runtime error: ") &&
             !line.take("ERROR: ") && !line.rest.starts_with("undefined reference")) {
    return false;
  }
  reading.add(*problem, line.rest);
  return true;
}

/// error - FILE:LINE:COLUMN - MESSAGE - RULE, from Dart's analyzer.
void read_dart_diagnostic(Scanner line, Reading& reading) {
  const bool warning = line.skip().take("warning - ");
  auto problem = warning || line.take("error - ") ? line.place() : std::nullopt;
  if (!problem || !line.take(" - ")) return;
  if (warning) problem->severity = Severity::warning;
  reading.add(*problem, line.rest);
}

/// PROGRAM: FILE:LINE: FUNCTION: Assertion `x' failed.
void read_assertion(Scanner line, Reading& reading) {
  if (!line.rest.ends_with("' failed.") || !line.until(": ")) return;
  const auto problem = line.place();
  if (problem && line.until(": Assertion `")) reading.add(*problem, concat("Assertion `", line.rest));
}

}  // namespace

void read_compilers(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    if (read_diagnostic(line, reading)) continue;
    read_assertion(line, reading);
    read_dart_diagnostic(line, reading);
    if (const auto start = line.rest.find(": undefined reference to "); start != std::string_view::npos) {
      reading.add({}, line.rest.substr(start + 2));
    } else if (line.take("ninja: Entering directory ")) {
      reading.folders = {std::string(trim(line.rest, "`'"))};
    } else if (const auto problem = line.place();
               problem && (line.rest == ": Failure" || line.rest == ": FAILED:")) {
      reading.add(*problem, text_after(lines, at));  // GoogleTest and Catch2.
    }
  }
}

}  // namespace tenon::checks
