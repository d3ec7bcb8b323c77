// The test runners that are built into Deno and Bun.

#include <set>

#include "output/reading.hpp"

namespace tenon::checks {

void read_deno(Lines lines, Reading& reading) {
  const auto starts_next = [](std::string_view text) {
    return text.starts_with("error: ") || contains(text, " [ERROR]: ");
  };
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    if (text == "error: No test modules found") reading.count_none();
    if ((text.starts_with("ok | ") || text.starts_with("FAILED | ")) && contains(text, " passed"))
      reading.count({count_of(text, "passed"), count_of(text, "failed"), count_of(text, "ignored")});
    Scanner line{text};
    line.take("error: ");
    const auto code = line.rest.starts_with("TS") ? line.until(" [ERROR]: ") : std::nullopt;
    if (code) {
      reading.add(place_after(lines, at, own_frame, starts_next).value_or(Problem{}),
                  concat(*code, ": ", line.rest));
    } else if (Scanner heading{at > 0 ? lines[at - 1] : ""}; text.starts_with("error: ")) {
      // NAME => FILE:LINE:COLUMN
      const auto test = heading.until(" => ");
      const auto declared = test ? heading.place() : std::nullopt;
      if (declared)
        reading.add(place_after(lines, at, own_frame, starts_next).value_or(*declared), line.rest, *test);
    }
  }
}

/// A failure's message and stack come before the line that names its test.
void read_bun(Lines lines, Reading& reading) {
  bool running = false;
  std::set<std::string_view> named;
  Problem problem;
  for (const auto text : lines) {
    running |= text.starts_with("bun test v");
    if (!running) continue;
    Scanner line{text};
    if (line.take("(fail) ")) {
      // A long run lists its failures again at the end.
      const auto test = line.rest.substr(0, line.rest.rfind(" ["));
      if (named.insert(test).second || problem.file)
        reading.add(problem, problem.message.empty() ? "it failed" : problem.message, test);
      problem = {};
    } else if (text.starts_with("error: 0 test files matching")) {
      reading.count_none();
    } else if (line.take("error: ") || (!text.starts_with(' ') && contains(text, "Error: "))) {
      problem = {.message = std::string(line.rest)};
    } else if (text.starts_with("Expected: ") || text.starts_with("Received: ")) {
      problem.message += concat("; ", text);
    } else if (auto frame = problem.file ? std::nullopt : own_frame(text)) {
      frame->message = std::move(problem.message);
      problem = std::move(*frame);
    } else if (const auto number = line.skip().number()) {
      if (line.rest == " pass") reading.count({.passed = *number});
      if (line.rest == " fail") reading.count({.failed = *number});
      if (line.rest == " skip" || line.rest == " todo") reading.count({.skipped = *number});
    }
  }
}

}  // namespace tenon::checks
