// Reads what one run in the chamber shows.
#pragma once

#include "checking/chamber.hpp"
#include "checking/report.hpp"

namespace tenon::authoring {

struct Testimony {
  /// What the probe did last.
  Topic topic = Topic::boot;
  std::string doing = "starting a host with it";
  std::size_t calls = 0;
  /// Whether the module was shut down, or the probe ended the process.
  bool ended = false;
  bool found_fault = false;
  /// What the host printed. It is null if the process died.
  Json answer;
};

/// Adds to `report` the faults that the probe noted, and a crash or a hang.
Testimony hear(const Chamber& chamber, const Chamber::Outcome& outcome, Report& report);

}  // namespace tenon::authoring
