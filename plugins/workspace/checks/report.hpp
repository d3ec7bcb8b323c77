// From what the commands printed to a verdict, and from that to text. It does no I/O.
#pragma once

#include "output/reading.hpp"

namespace tenon::checks {

struct Run {
  std::string_view command;
  std::string_view output;
  int exit_status = 0;
  bool timed_out = false;
};

Check assess(const Run& run, const Project& project);
Status overall_status(const std::vector<Check>& checks);
/// A check's output is shown where it has no problems to list, or else only `with_all_output`.
std::string report_text(const Report& report, bool with_all_output);

}  // namespace tenon::checks
