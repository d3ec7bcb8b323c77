// rustc and clippy, and Rust's test harness.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// error[CODE]: MESSAGE, and then " --> FILE:LINE:COLUMN"
void read_rustc_message(Lines lines, std::size_t at, Reading& reading) {
  Scanner line{lines[at]};
  const bool warning = line.take("warning");
  if (!warning && !line.take("error")) return;
  const auto code = line.until(": ");
  Scanner next{at + 1 < lines.size() ? lines[at + 1] : ""};
  auto problem = code && next.skip().take("--> ") ? next.place() : std::nullopt;
  if (!problem) return;
  if (warning) problem->severity = Severity::warning;
  reading.add(*problem, concat(line.rest, code->empty() ? "" : " ", *code));
}

/// thread 'NAME' panicked at FILE:LINE:COLUMN: with its message below. Before Rust 1.73 the message came
/// first.
std::optional<Problem> read_panic(Lines lines, std::size_t at) {
  Scanner line{lines[at]};
  if (!line.take("thread '") || !line.until(" panicked at ")) return std::nullopt;
  std::string message;
  if (line.take("'")) {
    message = line.until("', ").value_or(line.rest);
  } else {
    for (++at; at < lines.size() && !lines[at].empty(); ++at) {
      if (lines[at].starts_with("note: ") || lines[at] == "stack backtrace:") break;
      message += concat(message.empty() ? "" : "; ", trim(lines[at]));
    }
  }
  Problem problem = line.place().value_or(Problem{});
  problem.message = message;
  return problem;
}

}  // namespace

void read_cargo(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    read_rustc_message(lines, at, reading);
    const auto text = lines[at];
    if (text.starts_with("test result: ")) {
      reading.count({count_of(text, "passed"), count_of(text, "failed"), count_of(text, "ignored")});
    }
    Scanner heading{text};
    const auto test = heading.take("---- ") ? heading.until(" stdout ----") : std::nullopt;
    if (!test) continue;
    // A test that returns an error has no panic, and no place.
    Problem problem{.message = std::string(text_after(lines, at))};
    for (auto i = at + 1; i < lines.size() && !lines[i].starts_with("---- ") && lines[i] != "failures:";
         ++i) {
      if (auto panic = read_panic(lines, i)) problem = std::move(*panic);
    }
    reading.add(problem, problem.message, *test);
  }
}

}  // namespace tenon::checks
