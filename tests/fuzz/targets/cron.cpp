// A cron expression, and then bytes for a time.
#include "cron/pattern.hpp"
#include "fuzz.hpp"

void fuzz(std::string_view input) {
  const auto pattern = tenon::jobs::CronPattern::parse(take_part(input));
  if (!passed(pattern)) return;
  std::int64_t start = 0;
  for (const unsigned char byte : input.substr(0, 4)) start = (start * 256) + byte;
  const auto due = pattern->first_from(start);
  if (!due) return;
  expect(*due >= start && pattern->first_from(*due) == due, "the time that is found matches");
  expect(pattern->first_from(start + ((*due - start) / 2)) == due, "no time before it matches");
}
