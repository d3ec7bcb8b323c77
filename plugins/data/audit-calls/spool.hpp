// Lines that wait in files. A call must not wait for the database, which its own caller may have locked.
#pragma once

#include <functional>

#include "tenon/support/file.hpp"

namespace tenon::audit {

/// Any number of threads and processes may use one folder.
class Spool {
 public:
  explicit Spool(std::string folder) : folder_(std::move(folder)) {}

  /// Gives the size that the newest file now has.
  Result<std::size_t> append(std::string_view line) const;
  /// Gives `take` each file's text, and removes the file unless that fails.
  Result<> drain(const std::function<Result<>(std::string_view lines)>& take) const;

 private:
  std::string folder_;
};

}  // namespace tenon::audit
