// tenon-landlock gated|ungated PROGRAM [ARGUMENT...]: becomes PROGRAM, confined by Landlock and seccomp.
//
// Descriptor 4 is the seccomp filter, and 5 the ruleset. Descriptor 3 is the gate's channel, or for an
// ungated program its own. This is static, so that PROGRAM's environment loads nothing into it beforehand.
#include "common/landlock.hpp"

#include <cstdio>

#include "common/gate_link.hpp"

namespace tenon::landlock {
namespace {

Result<> confine_self(bool gated) {
  TENON_CHECK(submit_to(Descriptor(5), Descriptor(4)));
  if (gated) return confinement::pass_through_gate_for_good(Descriptor(3).get());
  // No supervisor watches such a program.
  constexpr rlim_t largest_file = rlim_t{256} << 20U;
  confinement::lower_limit(RLIMIT_FSIZE, largest_file);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return {};
}

}  // namespace
}  // namespace tenon::landlock

int main(int count, char** arguments) {
  if (count < 3) {
    std::fputs("Only Tenon starts this program.\n", stderr);
    return 2;
  }
  if (const auto confined = tenon::landlock::confine_self(std::string_view(arguments[1]) != "ungated");
      !confined) {
    std::fputs((confined.error().message + '\n').c_str(), stderr);
    return 126;
  }
  ::execvp(arguments[2], arguments + 2);
  const int status = errno == ENOENT ? 127 : 126;
  std::perror(arguments[2]);
  return status;
}
