#include "kernel/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "tenon/abi.h"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {

Log::Log(std::string_view threshold) {
  constexpr std::array<std::string_view, 5> names{"debug", "info", "warning", "error", "off"};
  const auto* named = std::ranges::find(names, threshold);
  threshold_ = named == names.end() ? TENON_LOG_WARNING : static_cast<std::uint32_t>(named - names.begin());
}

void Log::write(std::uint32_t level, std::string_view module, std::string_view text) {
  level = std::min(level, TENON_LOG_ERROR);
  if (level < threshold_) return;
  // Most runs log nothing. The logger is not registered, since that would be global state.
  std::call_once(opened_, [this] {
    logger_ = std::make_shared<spdlog::logger>("tenon", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger_->set_pattern("%n: %l: %v");
    logger_->set_level(spdlog::level::debug);
  });
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  const std::string line = printable(secrets.hidden_in(concat(module, module.empty() ? "" : ": ", text)));
  logger_->log(levels.at(level), spdlog::string_view_t(line));
}

}  // namespace tenon::runtime
