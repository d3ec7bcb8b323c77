// A provider's key, from the environment or from a command.
#pragma once

#include <chrono>
#include <mutex>

#include "lenient.hpp"
#include "tenon/call.hpp"

namespace tenon::providers {

/// What commands have printed. A cloud's token expires, so each is kept for only a few minutes.
class PrintedKeys {
 public:
  Result<std::string> of(Call& call, const std::vector<std::string>& command);

 private:
  struct Printed {
    std::string key;
    std::chrono::steady_clock::time_point until;
  };
  std::mutex mutex_;
  std::map<std::vector<std::string>, Printed> known_;
};

/// Empty where the provider needs none. No error holds the key.
Result<std::string> key_for(Call& call, std::string_view provider, const Endpoint& endpoint);

}  // namespace tenon::providers
