#include "worker/frozen.hpp"

#include <csignal>

#include "tenon/support/file.hpp"
#include "tenon/support/text.hpp"

namespace tenon::jobs {

bool end_if_frozen(pid_t worker) {
  // A writer locks byte 120 of the WAL's index.
  const auto is_its_lock = [&](std::string_view line) {
    return contains(line, concat(" WRITE ", worker, ' ')) && line.ends_with(" 120 120");
  };
  const std::string locks = read_file("/proc/locks").value_or("");
  return worker > 1 && contains(read_file(concat("/proc/", worker, "/stat")).value_or(""), " (tenon) T ") &&
         std::ranges::any_of(split(locks, '\n'), is_its_lock) && ::kill(worker, SIGKILL) == 0;
}

}  // namespace tenon::jobs
