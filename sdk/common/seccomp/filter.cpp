// tenon_filter FOLDER: writes the seccomp filters there. It runs at build time.
#include <fcntl.h>
#include <netinet/in.h>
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
#include <string>
#include <utility>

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

/// Without `narrow_programs`, a call of the machine's 32-bit kind ends the program.
void compile(void (*add_rules)(scmp_filter_ctx), const std::string& path, bool narrow_programs = true) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  require(filter != nullptr, "seccomp_init");
  const auto native = narrow_programs ? seccomp_arch_native() : 0;
  if (native == SCMP_ARCH_X86_64) require(seccomp_arch_add(filter, SCMP_ARCH_X86) == 0, "adding x86");
  if (native == SCMP_ARCH_AARCH64) require(seccomp_arch_add(filter, SCMP_ARCH_ARM) == 0, "adding ARM");
  // The kernel runs a new filter once for each call's number, which is quicker through a tree than a list.
  constexpr unsigned as_tree = 2;
  require(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, as_tree) == 0, "choosing the filter's form");
  add_rules(filter);
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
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

/// Refuses the call unless the bits of `mask` in that argument are those of `value`.
void deny_unless(scmp_filter_ctx filter, const char* call, int error, unsigned argument, scmp_datum_t mask,
                 scmp_datum_t value) {
  for (scmp_datum_t bit = 1; bit <= mask; bit <<= 1U) {
    if ((mask & bit) != 0) deny(filter, call, error, {{argument, SCMP_CMP_MASKED_EQ, bit, ~value & bit}});
  }
}

/// What namespaces would keep apart, and Landlock does not judge. The gate has the changes of modes and
/// times.
void forbid_what_landlock_misses(scmp_filter_ctx filter) {
  forbid_ways_out_and_unix_sockets(filter);
  for (const char* call :
       {"shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl", "msgget", "msgsnd", "msgrcv",
        "msgctl", "mq_open", "mq_unlink", "inotify_add_watch", "name_to_handle_at"})
    deny(filter, call, EACCES);
  for (const char* call : {"getxattr", "lgetxattr", "listxattr", "llistxattr"}) deny(filter, call, ENOTSUP);
  // With 0, each of these means the caller.
  for (const char* call :
       {"prlimit64", "sched_setscheduler", "sched_setattr", "sched_setparam", "sched_setaffinity"})
    deny(filter, call, EPERM, {{0, SCMP_CMP_NE, 0}});
  deny(filter, "setpriority", EPERM, {{0, SCMP_CMP_NE, 0}});
  deny(filter, "setpriority", EPERM, {{1, SCMP_CMP_NE, 0}});
  deny(filter, "ioprio_set", EPERM);
  // A file system's own requests change a file that is only open for reading. Those of terminals and pipes
  // stay.
  deny_unless(filter, "ioctl", ENOTTY, 1, 0xFF00, 'T' << 8U);
  // Landlock asks for no right where a file is opened for neither reading nor writing.
  deny(filter, "open", EACCES, {{1, SCMP_CMP_MASKED_EQ, O_ACCMODE, O_ACCMODE}});
  deny(filter, "openat", EACCES, {{2, SCMP_CMP_MASKED_EQ, O_ACCMODE, O_ACCMODE}});
  deny(filter, "openat2", ENOSYS);
  // From setxattrat on, calls are newer than the gate, and some of them change files.
  constexpr int first_unknown = 463;
  constexpr int first_of_x32 = 512;
  for (int number = first_unknown; number < first_of_x32; ++number)
    require(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), number, 0) == 0, "refusing new calls");
}

/// It can make a socket of TCP, which only the gate connects.
void forbid_all_but_the_broker(scmp_filter_ctx filter) {
  forbid_what_landlock_misses(filter);
  deny(filter, "socket", EAFNOSUPPORT, {{0, SCMP_CMP_EQ, AF_NETLINK}});
  deny_unless(filter, "socket", EACCES, 1, 0xF, SOCK_STREAM);
  deny(filter, "socket", EPROTONOSUPPORT, {{2, SCMP_CMP_GT, IPPROTO_TCP}});
  for (const char* call : {"bind", "listen"}) deny(filter, call, EACCES);
  // These would connect as they send.
  for (const auto& [call, flags] :
       {std::pair("sendto", 3U), std::pair("sendmsg", 2U), std::pair("sendmmsg", 3U)})
    deny(filter, call, EOPNOTSUPP, {{flags, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN}});
}

/// With no supervisor either, so it must stay in the process group that is killed at its end.
void forbid_what_takes_a_gate(scmp_filter_ctx filter) {
  forbid_all_but_the_broker(filter);
  for (const char* call : {"connect", "setsid", "setpgid", "setxattr", "lsetxattr", "fsetxattr",
                           "removexattr", "lremovexattr", "fremovexattr"})
    deny(filter, call, EPERM);
  // These succeed and change nothing, since programs make them as they copy a file.
  for (const char* call : {"chmod", "fchmod", "fchmodat", "chown", "lchown", "fchown", "fchownat", "utime",
                           "utimes", "futimesat", "utimensat"})
    deny(filter, call, 0);
  constexpr int fchmodat2 = 452;
  require(seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), fchmodat2, 0) == 0, "fchmodat2");
}

}  // namespace

int main(int count, char** arguments) {
  require(count == 2, "naming the folder");
  const std::string folder = arguments[1];
  compile(forbid_ways_out, folder + "/confined.bpf");
  compile(forbid_new_processes, folder + "/alone.bpf");
  compile(forbid_ways_out_and_unix_sockets, folder + "/ungated.bpf");
  compile(forbid_what_landlock_misses, folder + "/landlock-network.bpf", false);
  compile(forbid_all_but_the_broker, folder + "/landlock-brokered.bpf", false);
  compile(forbid_what_takes_a_gate, folder + "/landlock-ungated.bpf", false);
  return 0;
}
