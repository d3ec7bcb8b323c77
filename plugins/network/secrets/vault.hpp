// The values of the user's secrets.
#pragma once

#include <mutex>

#include "common/secret_sources.hpp"
#include "tenon/call.hpp"

namespace tenon::secrets {

/// Safe to use from any thread. The host masks each value before this gives it out.
class Vault {
 public:
  /// It reads the variables and the files, so that they are masked from the start. A command runs only when
  /// it must, since it may want a fingerprint or a password.
  Result<> open(const Instance& instance);

  const Sources& sources() const { return sources_; }
  Result<std::string> value_of(const std::string& name, const Instance& instance);

 private:
  Sources sources_;
  std::mutex mutex_;
  std::map<std::string, std::string> printed_;
};

}  // namespace tenon::secrets
