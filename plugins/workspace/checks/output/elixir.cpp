// Elixir's compiler and ExUnit.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// "2 doctests, 3 tests, 1 failure, 1 skipped"
void read_exunit_counts(std::string_view text, Reading& reading) {
  if (!Scanner{text}.number() || !contains(text, " failure") || contains(text, " assertion")) return;
  if (!contains(text, "test, ") && !contains(text, "tests, ")) return;
  // Where the excluded ones stand in brackets, the totals leave them out.
  const auto counted = text.substr(0, text.find(" ("));
  reading.count_total(count_of(text, "test") + count_of(text, "doctest") + count_of(text, "propert"),
                      count_of(text, "failure") + count_of(text, "invalid"),
                      count_of(text, "skipped") + count_of(counted, "excluded"));
}

/// "  1) test NAME (MODULE)", the test's place, the message, and the stack.
void read_exunit_failure(Lines lines, std::size_t at, Reading& reading) {
  Scanner title{numbered_title(lines[at])};
  if (!(title.take("test ") || title.take("doctest ") || title.take("property ")) ||
      !title.rest.ends_with(')'))
    return;
  const auto declared = Scanner{text_after(lines, at)}.place();
  if (!declared || at + 2 >= lines.size()) return;
  const auto in_test = [](std::string_view text) {
    return text.ends_with(": (test)") ? Scanner{trim(text)}.place() : std::nullopt;
  };
  reading.add(place_after(lines, at, in_test, is_numbered).value_or(*declared), text_after(lines, at + 1),
              title.rest);
}

}  // namespace

void read_exunit(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    if (line.rest == "There are no tests to run") reading.count({});
    read_exunit_counts(line.rest, reading);
    read_exunit_failure(lines, at, reading);
    const auto problem = line.take("** (") && line.until("Error) ") ? line.place() : std::nullopt;
    if (problem && line.take(": ")) reading.add(*problem, line.rest);
  }
}

}  // namespace tenon::checks
