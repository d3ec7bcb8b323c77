// alone FILTER PROGRAM [ARGUMENT...]: becomes PROGRAM, under a seccomp filter that lets it start no process.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cstdio>

#include "tenon/support/file.hpp"

int main(int count, char** arguments) {
  if (count < 3) return 126;
  auto filter = tenon::read_file(arguments[1]).value_or("");
  const sock_fprog program{static_cast<unsigned short>(filter.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(filter.data())};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    std::perror(arguments[1]);
    return 126;
  }
  ::execvp(arguments[2], arguments + 2);
  const int status = errno == ENOENT ? 127 : 126;
  std::perror(arguments[2]);
  return status;
}
