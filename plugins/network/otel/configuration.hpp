// What OpenTelemetry's variables and the setting `otel` say. A variable comes first.
#pragma once

#include "tenon/contracts/http.hpp"
#include "tenon/instance.hpp"

namespace tenon::otel {

struct Configuration {
  std::string url;
  http::Headers headers;
  std::map<std::string, std::string> resource;
  bool capture_content = false;
  bool is_protobuf = false;
  /// Of the span that started this process, or empty.
  std::string trace;
  std::string parent;
  std::uint32_t timeout_ms = 10'000;
};

/// Nothing where no trace is wanted.
std::optional<Configuration> configure(const Instance& instance);

}  // namespace tenon::otel
