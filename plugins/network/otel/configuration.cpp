#include "configuration.hpp"

#include <cstdlib>

#include "tenon/support/number.hpp"
#include "tenon/support/url.hpp"

namespace tenon::otel {
namespace {

/// An empty variable counts as unset.
std::string_view variable(const char* name, std::string_view otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && !trim(value).empty() ? trim(value) : otherwise;
}

/// "a=1,b=two%20words"
std::map<std::string, std::string> pairs_in(std::string_view list) {
  std::map<std::string, std::string> pairs;
  for (const auto item : split(list, ',')) {
    const auto sign = item.find('=');
    if (sign != std::string_view::npos && !trim(item.substr(0, sign)).empty())
      pairs[std::string(trim(item.substr(0, sign)))] = url::decode_leniently(trim(item.substr(sign + 1)));
  }
  return pairs;
}

bool is_id(std::string_view text, std::size_t digits) {
  return text.size() == digits && trim(text, "0123456789abcdef").empty() && !trim(text, "0").empty();
}

}  // namespace

std::optional<Configuration> configure(const Instance& instance) {
  const Json& setting = instance.setting("otel");
  Configuration made{std::string(variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))};
  if (const auto base = variable("OTEL_EXPORTER_OTLP_ENDPOINT", text_of(setting, "endpoint"));
      made.url.empty() && !base.empty())
    made.url = concat(base, base.ends_with('/') ? "" : "/", "v1/traces");
  if (made.url.empty() || lower_case(variable("OTEL_SDK_DISABLED")) == "true" ||
      !contains(lower_case(variable("OTEL_TRACES_EXPORTER", "otlp")), "otlp"))
    return std::nullopt;
  const auto protocol =
      lower_case(variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", variable("OTEL_EXPORTER_OTLP_PROTOCOL")));
  made.is_protobuf = protocol == "http/protobuf";
  if (protocol == "grpc") {
    instance.log_warning(
        "no traces are sent, since gRPC is asked for. Name the collector's HTTP port in "
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, and set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf.");
    return std::nullopt;
  }
  for (auto& [name, value] :
       pairs_in(variable("OTEL_EXPORTER_OTLP_TRACES_HEADERS", variable("OTEL_EXPORTER_OTLP_HEADERS"))))
    made.headers[lower_case(name)] = std::move(value);
  made.headers["content-type"] = made.is_protobuf ? "application/x-protobuf" : "application/json";
  const auto timeout = variable("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", variable("OTEL_EXPORTER_OTLP_TIMEOUT"));
  if (const auto given = parse_number<std::uint32_t>(timeout).value_or(0); given > 0) made.timeout_ms = given;
  made.resource = pairs_in(variable("OTEL_RESOURCE_ATTRIBUTES"));
  made.resource.try_emplace("service.name", text_of(setting, "serviceName", "tenon"));
  if (const auto name = variable("OTEL_SERVICE_NAME"); !name.empty()) made.resource["service.name"] = name;
  const auto capture = variable("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT");
  made.capture_content = capture.empty() ? is_true(setting, "captureContent") : lower_case(capture) == "true";
  if (const auto parts = split(variable("TRACEPARENT"), '-');
      parts.size() >= 4 && is_id(parts[1], 32) && is_id(parts[2], 16)) {
    made.trace = parts[1];
    made.parent = parts[2];
  }
  return made;
}

}  // namespace tenon::otel
