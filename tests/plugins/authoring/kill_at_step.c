/* Preloaded, it sends the process SIGKILL before its Nth change to the disk, where N is KILL_AT_STEP. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>

static void step(void) {
  static atomic_long steps;
  if (++steps == strtol(getenv("KILL_AT_STEP"), NULL, 10)) raise(SIGKILL);
}

#define COUNT(name, parameters, ...)                                  \
  int name parameters {                                               \
    step();                                                           \
    return ((int(*) parameters)dlsym(RTLD_NEXT, #name))(__VA_ARGS__); \
  }

COUNT(fsync, (int file), file)
COUNT(mkdir, (const char* path, mode_t mode), path, mode)
COUNT(remove, (const char* path), path)
COUNT(rename, (const char* from, const char* to), from, to)
COUNT(renameat, (int in, const char* from, int into, const char* to), in, from, into, to)
COUNT(renameat2, (int in, const char* from, int into, const char* to, unsigned how), in, from, into, to, how)
COUNT(symlink, (const char* target, const char* path), target, path)
COUNT(unlink, (const char* path), path)
COUNT(unlinkat, (int in, const char* path, int how), in, path, how)
