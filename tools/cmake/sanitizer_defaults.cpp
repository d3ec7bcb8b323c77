// A worker or a module's check has no environment to take these from. TSan would go on after a race, and wait
// a second at each exit.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_options() {
  return "halt_on_error=1:atexit_sleep_ms=0";
}
