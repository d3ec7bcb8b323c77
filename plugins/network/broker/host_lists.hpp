// The hosts that the settings list, and those that a person has allowed for this project.
#pragma once

#include "rules.hpp"
#include "tenon/instance.hpp"

namespace tenon::network {

/// Safe to use from any thread and process. The project's hosts lie in Tenon's state folder, where no
/// repository and no agent can add one.
class HostLists {
 public:
  explicit HostLists(const Instance& instance);

  Lists current() const;
  Result<> allow_for_project(const std::string& entry) const;
  /// Whether it was there.
  Result<bool> forget(const std::string& entry) const;

 private:
  std::vector<std::string> of_project() const;
  Result<bool> change(const std::string& entry, bool wanted) const;

  Lists settings_;
  std::string root_;
  std::filesystem::path file_;
};

}  // namespace tenon::network
