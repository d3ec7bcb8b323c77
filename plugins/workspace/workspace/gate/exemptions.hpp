// The protected paths that a confined module's manifest names itself. The user saw those when they installed
// it.
#pragma once

#include "disk/paths.hpp"
#include "rules/rule.hpp"

namespace tenon::workspace {

class Exemptions {
 public:
  explicit Exemptions(std::vector<std::string> named) : named_(std::move(named)) {}

  /// As strictest(), but a rule that covers a named path does not count within that path. So to name a folder
  /// opens no `.env` in it. The result lasts until the next question.
  const Ruling* binding(const Rules& rules, const std::string& path, const Owners& unlock = {}) {
    const Ruling* ruling = strictest(rules, path, unlock);
    if (ruling == nullptr || !lies_in_any(path, named_)) return ruling;
    remaining_ = rules;
    std::erase_if(remaining_, [&](const Rule& rule) {
      return !rule.opens() && std::ranges::any_of(named_, [&](const std::string& it) {
        return lies_in(path, it) && rule.covers(it);
      });
    });
    return strictest(remaining_, path, unlock);
  }

 private:
  std::vector<std::string> named_;
  Rules remaining_;
};

/// What a worker's manifest spells out.
struct NamedPaths {
  std::vector<std::string> to_read;
  std::vector<std::string> to_write;
};

}  // namespace tenon::workspace
