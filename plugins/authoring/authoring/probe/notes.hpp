// How the probe tells `module check` what happens. A note is written before each risky step, so the last one
// names what a crash or a hang interrupted.
#pragma once

#include <unistd.h>

#include <chrono>
#include <string>
#include <string_view>

#include "tenon/support/text.hpp"

namespace tenon::authoring::probe {

/// Each line there is a note: its word, the check that it belongs to, a text and a hint, between tabs.
inline constexpr int notes_descriptor = 3;

namespace word {
inline constexpr std::string_view doing = "doing";
inline constexpr std::string_view fault = "fault";
/// A call came as far as the module's handler.
inline constexpr std::string_view reached = "reached";
/// The module was shut down, or the probe ends the process on purpose.
inline constexpr std::string_view end = "end";
}  // namespace word

/// The path of the library that the witness stands in for.
inline constexpr const char* library_variable = "TENON_CHECK_LIBRARY";
inline constexpr const char* memory_variable = "TENON_CHECK_MEMORY_MIB";
/// If set, the module is booted, shut down and booted again.
inline constexpr const char* reboot_variable = "TENON_CHECK_REBOOT";
/// If set, its destroy is left out, having failed before.
inline constexpr const char* no_destroy_variable = "TENON_CHECK_NO_DESTROY";

inline constexpr std::string_view driver_verb = "check-driver run";
/// It does nothing, and gives hooks a call to look at.
inline constexpr std::string_view driver_tool = "check_driver_idle";

/// The types of the events by which the witness shows the driver a call's start and end within the module.
inline constexpr std::string_view entered_event = "check.entered";
inline constexpr std::string_view finished_event = "check.finished";

/// For loading, describe, create and destroy, each. SIGALRM ends the process after it.
inline constexpr std::chrono::seconds step_limit{5};

inline void note(std::string_view what, std::string_view check = {}, std::string_view text = {},
                 std::string_view hint = {}) {
  std::string line = "\n";
  for (const std::string_view part : {what, check, text, hint}) {
    for (const char letter : part) line += letter == '\n' || letter == '\t' ? ' ' : letter;
    line += '\t';
  }
  [[maybe_unused]] const auto written = ::write(notes_descriptor, line.data(), line.size());
}

}  // namespace tenon::authoring::probe
