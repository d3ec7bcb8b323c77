#include "schema/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <limits>
#include <vector>

#include "schema/pattern_syntax.hpp"
#include "schema/value.hpp"

namespace tenon::schema {
namespace {

constexpr std::int64_t steps_per_byte = 64;
constexpr std::chrono::nanoseconds time_per_byte(1000);
constexpr std::chrono::nanoseconds time_per_step = time_per_byte / steps_per_byte;
constexpr std::int64_t backtracking_steps = 100'000;
constexpr std::uint32_t heap_limit_kib = 16 * 1024;
constexpr std::uint32_t parallel_depth_limit = 100;
constexpr std::size_t parallel_workspace = 4096;
constexpr std::size_t callouts_per_clock_reading = 1024;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::chrono::nanoseconds processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// PCRE2's own match limit starts afresh at each start position, and takes a scan of any length for one
/// step. So a callout before each item of the pattern counts the items tried and the bytes crossed.
struct Meter {
  SearchBudget& budget;
  std::int64_t reserve = 0;  ///< The steps to leave in the budget.
  std::size_t position = 0;
  std::size_t callouts = 0;
  std::chrono::nanoseconds clock{};

  static int charge(pcre2_callout_block* block, void* data) {
    auto& meter = *static_cast<Meter*>(data);
    const std::size_t reached = block->current_position;
    meter.budget.steps -= static_cast<std::int64_t>(1 + reached - std::min(reached, meter.position));
    meter.position = reached;
    if (++meter.callouts % callouts_per_clock_reading == 0) {
      const auto now = processor_time();
      if (meter.callouts > callouts_per_clock_reading) meter.budget.time -= now - meter.clock;
      meter.clock = now;
    }
    return meter.budget.steps < meter.reserve || meter.budget.time.count() < 0 ? PCRE2_ERROR_CALLOUT : 0;
  }
};

/// Kept for each thread, so that a search allocates nothing.
struct Matcher {
  Owned<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};

  bool prepare(Meter& meter, std::uint32_t depth_limit) const {
    if (!data || !context) return false;
    pcre2_set_callout(context.get(), Meter::charge, &meter);
    pcre2_set_heap_limit(context.get(), heap_limit_kib);
    pcre2_set_match_limit(context.get(), std::numeric_limits<std::uint32_t>::max());
    pcre2_set_depth_limit(context.get(), depth_limit);
    return true;
  }
};

PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data());
}

pcre2_code* compile_translated(std::string_view translated, std::uint32_t options, int& error) {
  options |= PCRE2_UTF | PCRE2_NEVER_UCP | PCRE2_NEVER_BACKSLASH_C | PCRE2_DOLLAR_ENDONLY |
             PCRE2_ALLOW_EMPTY_CLASS | PCRE2_AUTO_CALLOUT;
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  if (context) pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  PCRE2_SIZE offset = 0;
  return pcre2_compile(code_units(translated), translated.size(), options, &error, &offset, context.get());
}

/// Follows all alternatives at once, in one pass and constant memory. It is slower on ordinary input and
/// knows no back references, so it only takes over where backtracking gave up.
int search_in_parallel(std::string_view source, std::string_view text, SearchBudget& budget) {
  int error = 0;
  const Owned<pcre2_code> code(compile_translated(concat("(?s:.*)(?:", translate_pattern(source, true), ')'),
                                                  PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, error),
                               pcre2_code_free);
  Meter meter{budget};
  const Matcher matcher;
  if (!code || !matcher.prepare(meter, parallel_depth_limit)) return PCRE2_ERROR_NOMEMORY;
  std::vector<int> workspace(parallel_workspace);
  return pcre2_dfa_match(code.get(), code_units(text), text.size(), 0, PCRE2_DFA_SHORTEST, matcher.data.get(),
                         matcher.context.get(), workspace.data(), workspace.size());
}

}  // namespace

void Pattern::Release::operator()(pcre2_real_code_8* code) const {
  pcre2_code_free(code);
}

Result<Pattern> Pattern::compile(std::string_view source) {
  int error = 0;
  Pattern pattern;
  pattern.source_ = source;
  pattern.code_.reset(compile_translated(translate_pattern(source, false), PCRE2_MATCH_UNSET_BACKREF, error));
  if (pattern.code_) return pattern;
  std::array<PCRE2_UCHAR, 256> cause{};
  pcre2_get_error_message(error, cause.data(), cause.size());
  return fail(
      Code::validation,
      concat("the pattern ", quote(source), " is not valid: ", reinterpret_cast<const char*>(cause.data())),
      "Write an ECMA-262 regular expression, with a backslash before each literal bracket or operator.");
}

Pattern::Outcome Pattern::search(std::string_view text, SearchBudget& budget) const {
  const auto size = static_cast<std::int64_t>(text.size()) + 1;
  budget.steps += steps_per_byte * size;
  budget.time += time_per_byte * size;
  const SearchBudget before = budget;

  // Backtracking leaves most of the budget to the parallel search, unless a back reference rules that out.
  std::uint32_t back_references = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_BACKREFMAX, &back_references);
  const std::int64_t share = backtracking_steps + steps_per_byte * size / 4;
  Meter meter{budget, back_references > 0 ? 0 : std::max<std::int64_t>(0, budget.steps - share)};
  thread_local Matcher matcher;
  int result = PCRE2_ERROR_NOMEMORY;
  if (matcher.prepare(meter, std::numeric_limits<std::uint32_t>::max())) {
    result = pcre2_match(code_.get(), code_units(text), text.size(), 0, 0, matcher.data.get(),
                         matcher.context.get());
  }
  // PCRE2 holds on to its backtracking memory, which a long search may have grown.
  if (meter.callouts > callouts_per_clock_reading) matcher = Matcher();
  if (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21) return Outcome::not_utf8;
  if (result < PCRE2_ERROR_NOMATCH && back_references == 0)
    result = search_in_parallel(source_, text, budget);
  budget.spent +=
      std::max<std::int64_t>(before.steps - budget.steps, (before.time - budget.time) / time_per_step);
  if (result >= 0) return Outcome::found;
  return result == PCRE2_ERROR_NOMATCH ? Outcome::absent : Outcome::too_costly;
}

}  // namespace tenon::schema
