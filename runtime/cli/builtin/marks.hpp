// What the descriptors of the host's own verbs tell the program around them.
#pragma once

namespace tenon::runtime {

/// It is about this machine, so no stand-in takes its place.
inline constexpr const char* local_mark = "local";
/// It shows the warnings about settings and modules in its own way.
inline constexpr const char* shows_warnings_mark = "showsWarnings";
/// It runs a module's handler, which a signal should cancel. The others are over in a moment, and leave
/// nothing to clean up.
inline constexpr const char* interruptible_mark = "interruptible";

}  // namespace tenon::runtime
