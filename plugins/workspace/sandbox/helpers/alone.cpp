// alone FILTER PROGRAM [ARGUMENT...]: becomes PROGRAM, under a seccomp filter that lets it start no process.
#include <cstdio>

#include "common/seccomp_filter.hpp"
#include "tenon/support/file.hpp"

int main(int count, char** arguments) {
  if (count < 3) return 126;
  if (tenon::confinement::load_filter(tenon::read_file(arguments[1]).value_or("")) != 0) {
    std::perror(arguments[1]);
    return 126;
  }
  ::execvp(arguments[2], arguments + 2);
  const int status = errno == ENOENT ? 127 : 126;
  std::perror(arguments[2]);
  return status;
}
