// The confined side of host::worker_gate_kind.
#pragma once

#include "common/descriptor_passing.hpp"
#include "common/seccomp_filter.hpp"

namespace tenon::confinement {

/// From here on, the host's gate serves this process's calls on files and sockets.
inline Result<> pass_through_gate_at(int channel) {
  std::string filter(BPF_MAXINSNS * sizeof(sock_filter), '\0');
  const auto size = TEMP_FAILURE_RETRY(::recv(channel, filter.data(), filter.size(), 0));
  if (size <= 0) return fail(Code::unavailable, "");  // The host knows why.
  filter.resize(static_cast<std::size_t>(size));
  const Descriptor listener(load_filter_with_listener(filter));
  if (!listener) return fail(system_error("get", "a seccomp listener"));
  char word = 0;
  if (send_with_descriptor(channel, {&word, 1}, listener.get()) < 0)
    return fail(system_error("hand over", "the seccomp listener"));
  return {};
}

/// The same, where no mount stands behind the gate. Once that is gone, a listener of the process's own could
/// let its calls pass.
inline Result<> pass_through_gate_for_good(int channel) {
  TENON_CHECK(pass_through_gate_at(channel));
  constexpr std::array<sock_filter, 6> tests{
      {{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
       {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_seccomp},
       {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args) + sizeof(std::uint64_t)},
       {BPF_JMP | BPF_JSET | BPF_K, 0, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER},
       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
       {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  if (load_filter({reinterpret_cast<const char*>(tests.data()), sizeof tests}) == 0) return {};
  return fail(system_error("load", "the system call filter"));
}

}  // namespace tenon::confinement
