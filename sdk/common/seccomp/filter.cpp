// Writes three seccomp filters to files: the one for all confined processes, one that forbids new
// processes, and the first again for a worker that has no gate. It runs at build time.
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

/// Mounts, namespaces, and parts of the kernel that no namespace divides. ptrace stays, for debuggers and
/// LeakSanitizer: the supervisor is not dumpable, which keeps it out of reach.
constexpr std::array forbidden_calls{"mount",
                                     "umount",
                                     "umount2",
                                     "pivot_root",
                                     "chroot",
                                     "setns",
                                     "unshare",
                                     "open_tree",
                                     "move_mount",
                                     "fsopen",
                                     "fsconfig",
                                     "fsmount",
                                     "fspick",
                                     "mount_setattr",
                                     "open_by_handle_at",
                                     "keyctl",
                                     "add_key",
                                     "request_key",
                                     "bpf",
                                     "perf_event_open",
                                     "userfaultfd",
                                     "fanotify_init",
                                     "kexec_load",
                                     "kexec_file_load",
                                     "init_module",
                                     "finit_module",
                                     "delete_module",
                                     "reboot",
                                     "swapon",
                                     "swapoff",
                                     "syslog",
                                     "acct",
                                     "quotactl",
                                     "uselib",
                                     "iopl",
                                     "ioperm"};

/// A filter cannot see these calls' arguments. Programs fall back to older calls when told they are missing.
constexpr std::array missing_calls{"clone3", "io_uring_setup", "io_uring_enter", "io_uring_register"};

void require(bool holds, const char* step) {
  if (holds) return;
  std::fprintf(stderr, "cannot compile the seccomp filter: %s failed\n", step);
  std::exit(1);
}

void deny(scmp_filter_ctx filter, const char* call, int error,
          std::initializer_list<scmp_arg_cmp> when = {}) {
  const int number = seccomp_syscall_resolve_name(call);
  require(number != __NR_SCMP_ERROR &&
              seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), number,
                                     static_cast<unsigned>(when.size()), when.begin()) == 0,
          call);
}

/// The kernel ignores the upper half of an int, so the filter must too.
scmp_arg_cmp int_is(unsigned argument, scmp_datum_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, 0xFFFFFFFF, value};
}

void compile(void (*add_rules)(scmp_filter_ctx), const char* path) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  require(filter != nullptr, "seccomp_init");
  const auto native = seccomp_arch_native();
  if (native == SCMP_ARCH_X86_64) require(seccomp_arch_add(filter, SCMP_ARCH_X86) == 0, "adding x86");
  if (native == SCMP_ARCH_AARCH64) require(seccomp_arch_add(filter, SCMP_ARCH_ARM) == 0, "adding ARM");
  // The kernel runs a new filter once for each call's number, which is quicker through a tree than a list.
  constexpr unsigned as_tree = 2;
  require(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, as_tree) == 0, "choosing the filter's form");
  add_rules(filter);
  const int file = ::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  require(file >= 0 && seccomp_export_bpf(filter, file) == 0 && ::close(file) == 0, "writing");
  seccomp_release(filter);
}

scmp_arg_cmp clone_flag_is(scmp_datum_t flag, bool set) {
  return {seccomp_arch_native() == SCMP_ARCH_S390X ? 1U : 0U, SCMP_CMP_MASKED_EQ, flag, set ? flag : 0};
}

void forbid_new_processes(scmp_filter_ctx filter) {
  for (const char* call : {"fork", "vfork"}) deny(filter, call, EPERM);
  deny(filter, "clone3", ENOSYS);
  deny(filter, "clone", EPERM, {clone_flag_is(CLONE_THREAD, false)});
}

void forbid_ways_out(scmp_filter_ctx filter) {
  for (const char* call : forbidden_calls) deny(filter, call, EPERM);
  for (const char* call : missing_calls) deny(filter, call, ENOSYS);
  deny(filter, "clone", EPERM, {clone_flag_is(CLONE_NEWUSER, true)});
  deny(filter, "ioctl", EPERM, {int_is(1, TIOCSTI)});
  deny(filter, "ioctl", EPERM, {int_is(1, TIOCLINUX)});
  // The supervisor enforces the limits, so its own limits and share of the processor must stay.
  for (const char* call : {"prlimit64", "sched_setscheduler", "sched_setattr"}) {
    deny(filter, call, EPERM, {int_is(0, 1)});
  }
  deny(filter, "setpriority", EPERM, {int_is(1, 1)});
  // Some families, such as AF_VSOCK, lead out of a network namespace.
  for (scmp_datum_t family = 0; family < AF_NETLINK; ++family) {
    if (family == AF_UNIX || family == AF_INET || family == AF_INET6) continue;
    deny(filter, "socket", EAFNOSUPPORT, {{0, SCMP_CMP_EQ, family}});
  }
  deny(filter, "socket", EAFNOSUPPORT, {{0, SCMP_CMP_GT, AF_NETLINK}});
}

/// A pair of connected sockets reaches nobody else, unless it is of datagrams.
void forbid_ways_out_and_unix_sockets(scmp_filter_ctx filter) {
  constexpr scmp_datum_t type_bits = 0xF;
  forbid_ways_out(filter);
  deny(filter, "socket", EAFNOSUPPORT, {{0, SCMP_CMP_EQ, AF_UNIX}});
  for (const scmp_datum_t type : {SOCK_DGRAM, SOCK_RAW})
    deny(filter, "socketpair", EACCES, {{1, SCMP_CMP_MASKED_EQ, type_bits, type}});
  deny(filter, "socketcall", ENOSYS);
}

}  // namespace

int main(int count, char** arguments) {
  require(count == 4, "naming the outputs");
  compile(forbid_ways_out, arguments[1]);
  compile(forbid_new_processes, arguments[2]);
  compile(forbid_ways_out_and_unix_sockets, arguments[3]);
  return 0;
}
