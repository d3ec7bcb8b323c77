// A span, and OTLP's JSON for it.
#pragma once

#include <map>
#include <span>

#include "tenon/codec.hpp"

namespace tenon::otel {

struct Span {
  std::string name;
  /// In milliseconds since 1970.
  std::int64_t start = 0;
  std::int64_t end = 0;
  /// Strings, numbers, booleans and lists of them. A null is left out. With "error.type" the span has failed.
  Json attributes = Json::object();
  bool client = false;
  std::string trace;
  std::string id;
  std::string parent;
};

Json export_request(const std::map<std::string, std::string>& resource, std::span<const Span> spans);

}  // namespace tenon::otel
