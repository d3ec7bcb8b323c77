// A project's last report, so that checks need not run again when nothing has changed.
#pragma once

#include <chrono>

#include "tenon/contracts/checks.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::checks {

/// It is made before the commands run.
class LastReport {
 public:
  LastReport(const Call& call, std::vector<std::string> commands)
      : call_(call), commands_(std::move(commands)) {}

  /// Another session's says less, since only the sources are known to be the same.
  std::optional<Report> if_current(bool of_any_session) const;
  void replace(const Report& report) const;

 private:
  std::filesystem::path file() const;

  const Call& call_;
  std::vector<std::string> commands_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace tenon::checks
