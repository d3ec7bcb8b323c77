// A change to a file's size, mode, owner, times or attributes. Failures leave their cause in errno.
#pragma once

#include <ctime>

#include "gate/requester.hpp"

namespace tenon::workspace {

class Details {
 public:
  /// Copies what the call's arguments point to.
  static std::optional<Details> read(const SystemCall& call, const Requester& requester);

  /// It follows no link, and returns as a system call does.
  int apply(const Descriptor& folder, const std::string& name) const;

 private:
  explicit Details(const SystemCall& call) : call_(call) {}
  bool read_times(const Requester& requester);

  SystemCall call_;
  std::array<timespec, 2> times_{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  std::string attribute_;
  std::string value_;
};

}  // namespace tenon::workspace
