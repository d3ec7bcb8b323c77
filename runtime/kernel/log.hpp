// The log of one host, on stderr.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

#include "common/known_secrets.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace tenon::runtime {

class Log {
 public:
  /// `threshold` is debug, info, warning, error or off. Anything else means warning.
  explicit Log(std::string_view threshold);

  bool shows(std::uint32_t level) const { return level >= threshold_; }
  /// `level` is a TENON_LOG_* value. `module` is empty for the host.
  void write(std::uint32_t level, std::string_view module, std::string_view text);

  KnownSecrets secrets;

 private:
  std::uint32_t threshold_;
  std::once_flag opened_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace tenon::runtime
