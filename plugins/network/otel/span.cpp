#include "span.hpp"

namespace tenon::otel {
namespace {

// In OTLP's JSON an enum is a number, a 64-bit integer a string, and an id hexadecimal.
constexpr int internal_kind = 1;
constexpr int client_kind = 3;
constexpr int error_status = 2;

Json any_value(const Json& value) {
  if (value.is_boolean()) return {{"boolValue", value}};
  if (value.is_number_integer()) return {{"intValue", dump(value)}};
  if (value.is_number()) return {{"doubleValue", value}};
  if (!value.is_array()) return {{"stringValue", value}};
  Json values = Json::array();
  for (const Json& item : value) values.push_back(any_value(item));
  return {{"arrayValue", {{"values", std::move(values)}}}};
}

Json key_values(const Json& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : attributes.items()) {
    if (!value.is_null()) list.push_back({{"key", key}, {"value", any_value(value)}});
  }
  return list;
}

Json span_json(const Span& span) {
  Json json{{"traceId", span.trace},
            {"spanId", span.id},
            {"name", span.name},
            {"kind", span.client ? client_kind : internal_kind},
            {"startTimeUnixNano", concat(span.start * 1'000'000)},
            {"endTimeUnixNano", concat(std::max(span.start, span.end) * 1'000'000)},
            {"attributes", key_values(span.attributes)}};
  if (!span.parent.empty()) json["parentSpanId"] = span.parent;
  if (span.attributes.contains("error.type")) json["status"]["code"] = error_status;
  return json;
}

}  // namespace

Json export_request(const std::map<std::string, std::string>& resource, std::span<const Span> spans) {
  Json request;
  Json& own = request["resourceSpans"][0];
  own["resource"]["attributes"] = key_values(encode(resource));
  Json& scope = own["scopeSpans"][0];
  scope["scope"]["name"] = "tenon";
  for (const Span& span : spans) scope["spans"].push_back(span_json(span));
  return request;
}

}  // namespace tenon::otel
