// Reading times, and moving them. Days and longer units follow the clock on the wall, and shorter ones are
// exact.
#pragma once

#include <optional>
#include <vector>

#include "zones.hpp"

namespace tenon::datetime {

using Instant = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

struct Span {
  std::int64_t months = 0;
  std::int64_t days = 0;
  std::chrono::microseconds exact{};
};

/// P1M2DT3H, or "1 month 2 days -3h". A sign holds until the next.
Result<Span> read_span(std::string_view text);
/// In ISO 8601. All its parts have one sign.
std::string span_text(const Span& span);

class Calendar {
 public:
  explicit Calendar(Zone zone) : zone_(std::move(zone)) {}

  /// ISO 8601, "now", or seconds since 1970. Without an offset it is the zone's.
  Result<Instant> read(std::string_view text, Instant now);
  Result<Instant> add(Instant start, const Span& span);
  /// The span that add() would take from one to the other, in the largest units.
  Span between(Instant from, Instant to) const;
  /// Whole days on the wall clock.
  std::int64_t days_between(Instant from, Instant to) const;

  /// What the reader should know of skipped and repeated hours.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  Instant instant_of(cctz::civil_second wall, std::vector<std::string>* notes) const;
  Instant moved(Instant start, std::int64_t months, std::int64_t days,
                std::vector<std::string>* notes = nullptr) const;

  Zone zone_;
  std::vector<std::string> notes_;
};

}  // namespace tenon::datetime
