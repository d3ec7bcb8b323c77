// The setting `agent`. Its defaults are in the manifest.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::agent {

struct Settings {
  Limits limits;
  bool validate = true;
  bool roll_back = false;
  std::uint32_t max_repeats = 0;
  std::size_t max_result_bytes = 0;
  std::size_t max_tools = 0;
  std::vector<std::string> core_tools;
  double approval_hours = 0;
  double lease_seconds = 0;
  std::uint32_t max_depth = 0;
  /// From permissions.mode, or --mode.
  bool is_auto = false;

  static constexpr auto fields = tenon::fields(
      field("limits", &Settings::limits), field("validate", &Settings::validate),
      field("rollBack", &Settings::roll_back), field("maxRepeats", &Settings::max_repeats),
      field("maxResultBytes", &Settings::max_result_bytes), field("maxTools", &Settings::max_tools),
      field("coreTools", &Settings::core_tools), field("approvalHours", &Settings::approval_hours),
      field("leaseSeconds", &Settings::lease_seconds), field("maxDepth", &Settings::max_depth));
};

/// `weaker` fills in what `limits` leaves out.
inline Limits over(Limits limits, const Limits& weaker) {
  for_each_field<Limits>([&](const auto& it) {
    if (!(limits.*it.member)) limits.*it.member = weaker.*it.member;
  });
  return limits;
}

/// The lower of each.
inline Limits tighter(Limits limits, const Limits& others) {
  for_each_field<Limits>([&](const auto& it) {
    if (const auto& other = others.*it.member)
      limits.*it.member = std::min(*other, (limits.*it.member).value_or(*other));
  });
  return limits;
}

}  // namespace tenon::agent
