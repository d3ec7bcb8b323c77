// Mocha, Jasmine and AVA.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// "  1) SUITE", the rest of the title on the lines below it up to a colon, the message, and the stack.
void read_mocha_failure(Lines lines, std::size_t at, Reading& reading) {
  constexpr std::size_t deepest_suite = 20;
  std::string title(numbered_title(lines[at]));
  for (const auto last = std::min(lines.size(), at + deepest_suite) - 1; !title.ends_with(':') && at < last;)
    title += concat(' ', trim(lines[++at]));
  if (!title.ends_with(':')) return;
  title.pop_back();
  reading.add(place_after(lines, at, own_frame, is_numbered).value_or(Problem{}), text_after(lines, at),
              title);
}

}  // namespace

void read_mocha(Lines lines, Reading& reading) {
  std::uint64_t undescribed = 0;
  bool summed_up = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{trim(lines[at])};
    if (line.take("Error: No test files found")) reading.count_none();
    if (line.take("Exception during run: "))
      reading.add(place_after(lines, at, own_frame, is_numbered).value_or(Problem{}), line.rest);
    if (undescribed > 0 && lines[at].starts_with("  ") && !lines[at].starts_with("   ") &&
        is_numbered(lines[at])) {
      --undescribed;
      read_mocha_failure(lines, at, reading);
    }
    const auto number = line.number();
    if (number && (line.rest == " passing" || line.take(" passing ("))) {
      summed_up = true;
      reading.count({.passed = *number});
    } else if (number && summed_up && line.rest == " pending") {
      reading.count({.skipped = *number});
    } else if (number && summed_up && line.rest == " failing") {
      reading.count({.failed = undescribed = *number});
    }
  }
}

void read_jasmine(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    Scanner line{text};
    if (text == "No specs found") reading.count_none();
    if (const auto total = line.number();
        total && (line.take(" specs, ") || line.take(" spec, ")) && contains(text, " failure")) {
      reading.count_total(*total, count_of(text, "failure"), count_of(text, "pending"));
    } else if (is_numbered(text) && at + 1 < lines.size() && lines[at + 1] == "  Message:") {
      reading.add(place_after(lines, at, own_frame, is_numbered).value_or(Problem{}),
                  text_after(lines, at + 1), numbered_title(text));
    }
  }
}

void read_ava(Lines lines, Reading& reading) {
  constexpr std::size_t most_failures = 100;
  std::vector<std::string_view> failed;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    if (!line.take("  ")) continue;
    if (line.rest.starts_with("✘ Couldn’t find any files to test")) reading.count_none();
    if (line.take("✘ [fail]: ")) {
      if (failed.size() < most_failures) failed.push_back(line.rest);
    } else if (const auto number = line.number(); number && (line.take(" tests ") || line.take(" test "))) {
      if (line.rest == "passed") reading.count({.passed = *number});
      if (line.rest == "failed") reading.count({.failed = *number});
      if (line.rest == "skipped" || line.rest == "todo") reading.count({.skipped = *number});
    } else if (const auto place =
                   failed.empty() || at < 2 ? std::nullopt : Scanner{lines[at].substr(2)}.place()) {
      // The list has the title and the message on one line, and the details have the title above the place.
      const auto title = trim(lines[at - 2]);
      const auto entry =
          std::ranges::find_if(failed, [&](auto it) { return !title.empty() && it.starts_with(title); });
      if (entry == failed.end()) continue;
      reading.add(*place, entry->size() > title.size() ? entry->substr(title.size()) : "it failed", title);
      failed.erase(entry);
    }
  }
  for (const auto entry : failed) reading.add({}, "it failed", entry);
}

}  // namespace tenon::checks
