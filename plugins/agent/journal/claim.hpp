// Says that a process works on a run or a thread. The kernel ends a claim with its process.
#pragma once

#include "tenon/instance.hpp"
#include "tenon/support/file.hpp"

namespace tenon::agent {

class Claim {
 public:
  /// `conflict` if another holds one of the two.
  static Result<Claim> take(const Instance& instance, const std::string& run, const std::string& thread);
  static bool is_held(const Instance& instance, const std::string& run);

 private:
  Descriptor file_;
};

}  // namespace tenon::agent
