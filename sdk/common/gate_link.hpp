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

}  // namespace tenon::confinement
