// Objects that a call owns. A handle cannot be forged because its number alone gives nothing: it resolves
// only for the instance that opened it, and only within the owning call.
#pragma once

#include <map>

#include "kernel/dispatch/gates.hpp"

namespace tenon::runtime {

struct HeldObject {
  tenon_handle number = 0;
  Running* instance = nullptr;
  const CallState* owner = nullptr;
  void* object = nullptr;
  void (*release)(void* object, tenon_status status) = nullptr;
  bool exclusive = false;
  /// The owner and the calls that resolved it. It is released when the last of them ends.
  int users = 1;
  tenon_status status = TENON_ERROR;
};

class Handles {
 public:
  explicit Handles(Gates& gates) : gates_(gates) {}

  tenon_handle open(Running& instance, CallState& call, std::uint32_t flags, void* object,
                    void (*release)(void*, tenon_status));
  void* resolve(const Running& instance, CallState& call, tenon_handle number, bool take);
  /// Whether the call can reach a handle that others wait for.
  bool any_exclusive(const CallState& call);

  /// Ends the call's use of its handles.
  void let_go(CallState& call, tenon_status status);
  /// Releases what an instance still has open, before it is destroyed.
  void release_all(const Running& instance);

 private:
  Gates& gates_;
  std::mutex mutex_;
  std::map<tenon_handle, std::shared_ptr<HeldObject>> open_;
  tenon_handle last_ = 0;
};

}  // namespace tenon::runtime
