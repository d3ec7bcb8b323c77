#include "gate/calls.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace tenon::workspace {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t native_machine = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t native_machine = AUDIT_ARCH_AARCH64;
#elif defined(__riscv)
constexpr std::uint32_t native_machine = AUDIT_ARCH_RISCV64;
#else
#error "The gate does not know this machine's system calls."
#endif
static_assert(std::endian::native == std::endian::little);

constexpr int none = -1;
/// Newer than some systems' headers. Such calls have one number on all machines.
constexpr int fchmodat2_number = 452;

struct Signature {
  int number;
  int number_on_i386;
  Act act;
  /// A letter for each argument: d and p for a folder and a path, D and P for a second pair, f for flags, and
  /// v for a value.
  std::string_view arguments;
  unsigned implied_flags = 0;
};

constexpr auto signatures = std::to_array<Signature>({
    {SYS_openat, 295, Act::open_file, "dpfv"},
    {SYS_execve, 11, Act::execute, "p"},
    {SYS_execveat, 358, Act::execute, "dpvvf"},
    {SYS_umask, 60, Act::set_umask, "v"},
    {SYS_faccessat, 307, Act::test_access, "dpv"},
    {SYS_faccessat2, 439, Act::test_access, "dpvf"},
    {SYS_mkdirat, 296, Act::make_folder, "dpv"},
    {SYS_mknodat, 297, Act::make_node, "dpvv"},
    {SYS_symlinkat, 304, Act::make_link, "vdp"},
    {SYS_linkat, 303, Act::make_hard_link, "dpDPf"},
    {SYS_bind, 361, Act::make_socket, "vvv"},
    {SYS_connect, 362, Act::connect, "vvv"},
    {SYS_socketpair, 360, Act::make_pair, "vvvv"},
    {SYS_unlinkat, 301, Act::remove, "dpf"},
    {SYS_renameat2, 353, Act::rename, "dpDPf"},
    {SYS_truncate, 92, Act::truncate, "pv"},
    {SYS_fchmod, 94, Act::set_mode, "dv"},
    {SYS_fchmodat, 306, Act::set_mode, "dpv"},
    {fchmodat2_number, fchmodat2_number, Act::set_mode, "dpvf"},
    {SYS_fchown, 207, Act::set_owner, "dvv"},
    {SYS_fchownat, 298, Act::set_owner, "dpvvf"},
    {SYS_utimensat, 320, Act::set_nanoseconds, "dpvf"},
    {none, 412, Act::set_nanoseconds, "dpvf"},
    {SYS_setxattr, 226, Act::set_attribute, "pvvvv"},
    {SYS_lsetxattr, 227, Act::set_attribute, "pvvvv", AT_SYMLINK_NOFOLLOW},
    {SYS_fsetxattr, 228, Act::set_attribute, "dvvvv"},
    {SYS_removexattr, 235, Act::remove_attribute, "pv"},
    {SYS_lremovexattr, 236, Act::remove_attribute, "pv", AT_SYMLINK_NOFOLLOW},
    {SYS_fremovexattr, 237, Act::remove_attribute, "dv"},
#ifdef SYS_renameat
    {SYS_renameat, 302, Act::rename, "dpDP"},
#endif
#ifdef SYS_open
    {SYS_open, 5, Act::open_file, "pfv"},
    {SYS_creat, 8, Act::open_file, "pv", O_CREAT | O_WRONLY | O_TRUNC},
    {SYS_access, 33, Act::test_access, "pv"},
    {SYS_mkdir, 39, Act::make_folder, "pv"},
    {SYS_mknod, 14, Act::make_node, "pvv"},
    {SYS_symlink, 83, Act::make_link, "vp"},
    {SYS_link, 9, Act::make_hard_link, "pP"},
    {SYS_unlink, 10, Act::remove, "p"},
    {SYS_rmdir, 40, Act::remove, "p", AT_REMOVEDIR},
    {SYS_rename, 38, Act::rename, "pP"},
    {SYS_chmod, 15, Act::set_mode, "pv"},
    {SYS_chown, 212, Act::set_owner, "pvv"},
    {SYS_lchown, 198, Act::set_owner, "pvv", AT_SYMLINK_NOFOLLOW},
    {SYS_utime, 30, Act::set_seconds, "pv"},
    {SYS_utimes, 271, Act::set_microseconds, "pv"},
    {SYS_futimesat, 299, Act::set_microseconds, "dpv"},
#endif
});

using Program = std::vector<sock_filter>;

constexpr sock_filter load(std::size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}

constexpr sock_filter verdict(std::uint32_t action) {
  return {BPF_RET | BPF_K, 0, 0, action};
}

/// Adds `body`, which ends in a verdict, to be run if the loaded word passes the test.
void add_case(Program& program, std::uint16_t test, std::uint32_t value, const Program& body) {
  program.push_back(
      {static_cast<std::uint16_t>(BPF_JMP | BPF_K | test), 0, static_cast<std::uint8_t>(body.size()), value});
  program.insert(program.end(), body.begin(), body.end());
}

constexpr sock_filter to_the_gate = verdict(SECCOMP_RET_USER_NOTIF);
constexpr sock_filter to_the_kernel = verdict(SECCOMP_RET_ALLOW);
constexpr sock_filter as_missing = verdict(SECCOMP_RET_ERRNO | ENOSYS);

/// For socket() and socketpair(). A Unix datagram socket names its receiver with each message, where no
/// filter can see it. The kernel makes one of SOCK_RAW too.
Program for_unix_datagrams(sock_filter action) {
  constexpr std::uint32_t type_bits = 0xF;
  Program of_unix{load(offsetof(seccomp_data, args) + sizeof(std::uint64_t)),
                  {BPF_ALU | BPF_AND | BPF_K, 0, 0, type_bits}};
  for (const std::uint32_t type : {SOCK_STREAM, SOCK_SEQPACKET})
    add_case(of_unix, BPF_JEQ, type, {to_the_kernel});
  of_unix.push_back(action);
  Program test{load(offsetof(seccomp_data, args))};
  add_case(test, BPF_JEQ, AF_UNIX, of_unix);
  test.push_back(to_the_kernel);
  return test;
}

/// A large fallocate() could fill the disk before the sandbox's watch looks again. Programs then write
/// instead.
Program for_allocations() {
  constexpr std::size_t length = offsetof(seccomp_data, args) + (3 * sizeof(std::uint64_t));
  constexpr std::uint32_t large = 256U << 20U;
  constexpr sock_filter unsupported = verdict(SECCOMP_RET_ERRNO | EOPNOTSUPP);
  Program test{load(offsetof(seccomp_data, args) + sizeof(std::uint64_t))};
  add_case(test, BPF_JSET, FALLOC_FL_PUNCH_HOLE, {to_the_kernel});
  test.push_back(load(length + sizeof(std::uint32_t)));
  add_case(test, BPF_JGT, 0, {unsupported});
  test.push_back(load(length));
  add_case(test, BPF_JGT, large, {unsupported});
  test.push_back(to_the_kernel);
  return test;
}

Program test_of(const Signature& call, bool reads) {
  if (call.act == Act::make_pair) return for_unix_datagrams(to_the_gate);
  const auto place = call.arguments.find(call.act == Act::open_file ? 'f' : 'v');
  if ((call.act != Act::open_file && call.act != Act::test_access) || call.implied_flags != 0)
    return {to_the_gate};
  Program test{load(offsetof(seccomp_data, args) + (place * sizeof(std::uint64_t)))};
  if (call.act == Act::test_access) {
    add_case(test, BPF_JSET, W_OK, {to_the_gate});
  } else {
    // Such a descriptor gives nothing until it is opened again.
    add_case(test, BPF_JSET, O_PATH, {to_the_kernel});
    add_case(test, BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, {to_the_gate});
  }
  test.push_back(call.act == Act::open_file && reads ? to_the_gate : to_the_kernel);
  return test;
}

Program tests_for(int Signature::* number, bool reads, bool sockets) {
  constexpr std::uint32_t first_of_x32 = 0x40000000;
  constexpr std::uint32_t socketcall_on_i386 = 102;
  constexpr std::uint32_t socket_on_i386 = 359;
  const bool native = number == &Signature::number;
  Program tests{load(offsetof(seccomp_data, nr))};
  add_case(tests, BPF_JGE, first_of_x32, {as_missing});
  // A filter cannot see its flags. Programs fall back to openat.
  add_case(tests, BPF_JEQ, SYS_openat2, {as_missing});
  if (native) add_case(tests, BPF_JEQ, SYS_fallocate, for_allocations());
  if (sockets && !native) add_case(tests, BPF_JEQ, socketcall_on_i386, {as_missing});
  if (sockets)
    add_case(tests, BPF_JEQ, native ? SYS_socket : socket_on_i386,
             for_unix_datagrams(verdict(SECCOMP_RET_ERRNO | EACCES)));
  for (const Signature& call : signatures) {
    if (!sockets && (call.act == Act::connect || call.act == Act::make_pair)) continue;
    if (call.*number != none && (reads || call.act != Act::execute))
      add_case(tests, BPF_JEQ, call.*number, test_of(call, reads));
  }
  tests.push_back(to_the_kernel);
  return tests;
}

}  // namespace

std::vector<std::uint32_t> gate_filter(bool reads, bool sockets) {
  Program program{load(offsetof(seccomp_data, arch))};
  add_case(program, BPF_JEQ, native_machine, tests_for(&Signature::number, reads, sockets));
  if (native_machine == AUDIT_ARCH_X86_64)
    add_case(program, BPF_JEQ, AUDIT_ARCH_I386, tests_for(&Signature::number_on_i386, reads, sockets));
  program.push_back(reads || sockets ? as_missing : to_the_kernel);
  std::vector<std::uint32_t> words(program.size() * 2);
  std::memcpy(words.data(), program.data(), program.size() * sizeof(sock_filter));
  return words;
}

std::optional<SystemCall> decode_call(const seccomp_data& data) {
  const bool native = data.arch == native_machine;
  for (const Signature& known : signatures) {
    if (data.nr != (native ? known.number : known.number_on_i386)) continue;
    SystemCall call{
        .act = known.act, .flags = known.implied_flags, .narrow = !native && known.number != none};
    std::size_t values = 0;
    for (std::size_t i = 0; i < known.arguments.size(); ++i) {
      const std::uint64_t argument = native ? data.args[i] : static_cast<std::uint32_t>(data.args[i]);
      const char letter = known.arguments[i];
      Naming& naming = letter == 'D' || letter == 'P' ? call.second : call.first;
      if (letter == 'd' || letter == 'D') naming.folder = static_cast<int>(argument);
      if (letter == 'p' || letter == 'P') naming.address = argument;
      if (letter == 'f') call.flags |= static_cast<unsigned>(argument);
      if (letter == 'v') call.values.at(values++) = argument;
    }
    const bool sets_times = call.act == Act::set_nanoseconds || call.act == Act::set_microseconds;
    if (sets_times && call.first.address == 0U && call.first.folder != AT_FDCWD) call.first.address.reset();
    return call;
  }
  return std::nullopt;
}

}  // namespace tenon::workspace
