// Whether the tools, verbs, agents and models that a program names are there for its caller.
#pragma once

#include "tenon/contracts/programs.hpp"

namespace tenon::programs {

/// It lists each kind once, and only if a program names one: a list of tools may start servers.
class Names {
 public:
  explicit Names(const Link& link) : link_(link) {}

  /// The error names each action that is at fault.
  Result<> check(const Program& program);

 private:
  Result<> check(const Action& action);
  Result<> find(const std::string& kind, const std::string& name, std::string_view hint);

  const Link& link_;
  std::map<std::string, std::vector<std::string>> known_;
};

}  // namespace tenon::programs
