// The schemas of all settings, as one that is shaped like a settings file.
#pragma once

#include "kernel/settings/section.hpp"

namespace tenon::runtime {

class SettingsShape {
 public:
  void add(std::string_view dotted_path, Json schema);
  const Json& top() const { return top_; }

  /// Fails where an unknown key holds what was plainly meant as a rule, which must not be lost to a slip.
  Result<> check(const Stray& stray) const;

 private:
  Json top_;
};

}  // namespace tenon::runtime
