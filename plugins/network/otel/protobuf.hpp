// OTLP's binary form. Its messages have the fields of the JSON form, by number.
#pragma once

#include "tenon/json.hpp"

namespace tenon::otel {

std::string as_protobuf(const Json& export_request);

/// The JSON form of an export's response, which is empty where it is malformed.
Json response_from_protobuf(std::string_view bytes);

}  // namespace tenon::otel
