#include "contributions.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::sequences {
namespace {

struct NextInput {
  std::string prefix;
  std::uint32_t digits = Draw().digits;
  static constexpr auto fields =
      tenon::fields(field("prefix", &NextInput::prefix, "Such as INV").positional().pattern(prefix_pattern),
                    field("digits", &NextInput::digits, "The number is padded with zeros to this many")
                        .range(1, 18)
                        .defaulted());
};

struct Counter {
  std::string prefix;
  std::int64_t last = 0;
  static constexpr auto fields = tenon::fields(
      field("prefix", &Counter::prefix, "Such as INV").positional().pattern(prefix_pattern),
      field("last", &Counter::last, "The latest number that was drawn").positional().range(0, 1e15));
};

Result<std::vector<Counter>> list_counters(const Nothing& /*input*/, Call& call) {
  TENON_TRY(found, db::query(call, "SELECT prefix, last FROM sequences_counters ORDER BY prefix"));
  std::vector<Counter> counters;
  counters.reserve(found.rows.size());
  for (const db::Row& row : found.rows) counters.push_back({row.at(0), row.at(1)});
  return counters;
}

Result<Counter> advance_counter(const Counter& wanted, Call& call) {
  TENON_TRY(written, db::query(call,
                               "INSERT INTO sequences_counters VALUES ($1, $2, '') ON CONFLICT (prefix) "
                               "DO UPDATE SET last = $2 WHERE sequences_counters.last <= $2",
                               {wanted.prefix, wanted.last}));
  if (written.changes > 0) return wanted;
  return fail(Code::conflict, concat("the sequence ", wanted.prefix, " is already past ", wanted.last),
              "No number is drawn twice. `tenon sequence list` shows where it stands.");
}

}  // namespace

void add_verbs(Module& module) {
  module
      .verb("sequence next", "Draw a sequence's next number",
            [](const NextInput& input, Call& call) { return draw({input.prefix, input.digits}, call); })
      .render([](const Drawn& drawn) { return drawn.value + '\n'; });
  module.verb("sequence list", "List the sequences", list_counters).read_only();
  module.verb("sequence advance", "Go on after a number, as when moving from another system", advance_counter)
      .idempotent();
}

}  // namespace tenon::sequences
