// The settings under `sandbox`. The manifest describes them and holds their defaults.
#pragma once

#include <unistd.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "tenon/fields.hpp"

namespace tenon::sandbox {

struct Settings {
  bool network = false;
  std::vector<std::string> environment;
  double timeout_seconds = 600;
  std::optional<std::uint64_t> memory_mib;
  std::optional<std::uint64_t> min_free_disk_mib;
  std::uint32_t max_processes = 4096;
  std::uint32_t kept_output_bytes = 32768;
  std::uint64_t max_output_mib = 256;
  std::optional<std::string> bubblewrap;
  bool run_unconfined = false;

  static constexpr auto fields = tenon::fields(
      field("network", &Settings::network), field("environment", &Settings::environment).defaulted(),
      field("timeoutSeconds", &Settings::timeout_seconds).defaulted(),
      field("memoryMiB", &Settings::memory_mib), field("minFreeDiskMiB", &Settings::min_free_disk_mib),
      field("maxProcesses", &Settings::max_processes).defaulted(),
      field("keptOutputBytes", &Settings::kept_output_bytes).defaulted(),
      field("maxOutputMiB", &Settings::max_output_mib).defaulted(),
      field("bubblewrap", &Settings::bubblewrap), field("runUnconfined", &Settings::run_unconfined));

  std::uint64_t memory_bytes() const {
    if (memory_mib) return *memory_mib << 20;
    return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) / 4 * 3 * ::sysconf(_SC_PAGESIZE));
  }

  std::uint32_t timeout_ms(std::optional<double> asked_seconds = {}) const {
    return static_cast<std::uint32_t>(std::ceil(asked_seconds.value_or(timeout_seconds) * 1000));
  }
};

}  // namespace tenon::sandbox
