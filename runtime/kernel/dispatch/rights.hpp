// Who may call what, and how a caller may be narrowed. No I/O.
#pragma once

#include "kernel/dispatch/call_state.hpp"

namespace tenon::runtime {

/// `maker` is the module that makes the call, or null for the program that runs the host.
Result<Frame> derive_frame(const Frame& parent, const CallOptions& options, const Module* maker);

Result<> check_rights(const Entry& entry, const Caller& caller, const Module* maker);

/// For what the host calls of its own accord, such as a hook: a confined caller did not choose it.
std::shared_ptr<const Frame> unconfined(std::shared_ptr<const Frame> frame);

}  // namespace tenon::runtime
