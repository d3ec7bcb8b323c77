// The test runners of Zig, Swift and Meson. Their compilers report as gcc does.

#include "output/reading.hpp"

namespace tenon::checks {

void read_zig(Lines lines, Reading& reading) {
  const auto own_zig_frame = [](std::string_view text) {
    return contains(text, ": 0x") && !contains(text, "/std/") ? Scanner{text}.place() : std::nullopt;
  };
  std::optional<std::string_view> summary;
  bool has_test_step = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    if (line.take("Build Summary: ")) summary = line.rest;
    has_test_step |= summary && line.rest.starts_with("test ");
    const auto test = line.take("error: '") ? line.until("' failed") : std::nullopt;
    if (!test) continue;
    const auto problem =
        place_after(lines, at, own_zig_frame, [](auto text) { return text.starts_with("error: "); });
    reading.add(problem.value_or(Problem{}), line.skip(": ").rest.empty() ? "it failed" : line.rest, *test);
  }
  // "1/3 steps succeeded; 1 failed; 1/3 tests passed; 1 skipped; 1 failed"
  Scanner counts{summary.value_or("")};
  if (const auto before = counts.until(" tests passed")) {
    const auto passed = Scanner{before->substr(before->rfind(' ') + 1)}.number().value_or(0);
    reading.count({passed, count_of(counts.rest, "failed"), count_of(counts.rest, "skipped")});
  } else if (has_test_step && std::ranges::none_of(lines, [](auto text) {
               return contains(text, "- run ") && text.ends_with(" cached");
             })) {
    reading.count({});
  }
}

void read_swift(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    if (at > 0 && lines[at - 1].starts_with("Test Suite 'All tests' ") &&
        trim(text).starts_with("Executed ")) {
      reading.count_total(number_after(text, "Executed"), count_of(text, "failure"),
                          contains(text, " skipped") ? number_after(text, "with") : 0);
    } else if (contains(text, " Test run with ") && contains(text, " passed after ")) {
      reading.count({.passed = number_after(text, " Test run with ")});
    }
  }
}

void read_meson(Lines lines, Reading& reading) {
  bool summing_up = false;
  for (const auto text : lines) {
    if (text == "No tests defined.") reading.count_none();
    Scanner line{trim(text)};
    if (line.number() && line.take("/") && line.number() && line.take(" ") && contains(text, "s   ")) {
      // 2/2 NAME  FAIL  0.00s   exit status 1
      const auto test = line.until(" FAIL ");
      if (test && line.until("s   ")) reading.add({}, line.rest, *test);
    }
    const auto label = Scanner{text}.until(":  ").value_or("");
    summing_up = label == "Ok" || (summing_up && !label.empty());
    if (!summing_up) continue;
    const auto number = number_after(text, ":");
    const bool failed = label == "Fail" || label == "Unexpected Pass" || label == "Timeout";
    reading.count(label == "Ok" ? TestCounts{.passed = number}
                  : failed      ? TestCounts{.failed = number}
                                : TestCounts{.skipped = number});
  }
}

}  // namespace tenon::checks
