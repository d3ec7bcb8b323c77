#include "protobuf.hpp"

#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "tenon/support/hex.hpp"

namespace tenon::otel {
namespace {

enum class Form : std::uint8_t { plain, hexadecimal, time, integer };

struct Field {
  std::uint32_t number;
  Form form = Form::plain;
};

/// By its name, or where two messages have that, by the parent's too.
Field field_of(const std::string& parent, const std::string& name) {
  static const std::map<std::string, Field> fields{{"resourceSpans", {1}},
                                                   {"resource", {1}},
                                                   {"resource.attributes", {1}},
                                                   {"scopeSpans", {2}},
                                                   {"scope", {1}},
                                                   {"scope.name", {1}},
                                                   {"spans", {2}},
                                                   {"traceId", {1, Form::hexadecimal}},
                                                   {"spanId", {2, Form::hexadecimal}},
                                                   {"parentSpanId", {4, Form::hexadecimal}},
                                                   {"name", {5}},
                                                   {"kind", {6}},
                                                   {"startTimeUnixNano", {7, Form::time}},
                                                   {"endTimeUnixNano", {8, Form::time}},
                                                   {"attributes", {9}},
                                                   {"status", {15}},
                                                   {"code", {3}},
                                                   {"key", {1}},
                                                   {"value", {2}},
                                                   {"stringValue", {1}},
                                                   {"boolValue", {2}},
                                                   {"intValue", {3, Form::integer}},
                                                   {"doubleValue", {4}},
                                                   {"arrayValue", {5}},
                                                   {"values", {1}}};
  const auto found = fields.find(concat(parent, '.', name));
  return found != fields.end() ? found->second : fields.at(name);
}

std::string message_of(const std::string& parent, const Json& members);

void add(protozero::pbf_writer& out, Field field, const std::string& name, const Json& value) {
  if (value.is_array()) {
    for (const Json& item : value) add(out, field, name, item);
  } else if (value.is_object()) {
    out.add_message(field.number, message_of(name, value));
  } else if (value.is_number_float()) {
    out.add_double(field.number, value);
  } else if (!value.is_string()) {
    out.add_int32(field.number, value.get<int>());
  } else if (field.form == Form::hexadecimal) {
    const auto bytes = bytes_of_hex(value.get<std::string>()).value_or(std::vector<std::uint8_t>());
    out.add_bytes(field.number, std::string(bytes.begin(), bytes.end()));
  } else if (field.form == Form::time) {
    out.add_fixed64(field.number, std::stoull(value.get<std::string>()));
  } else if (field.form == Form::integer) {
    out.add_uint64(field.number, std::stoull(value.get<std::string>()));
  } else {
    out.add_string(field.number, value.get<std::string>());
  }
}

std::string message_of(const std::string& parent, const Json& members) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  for (const auto& [name, value] : members.items()) add(out, field_of(parent, name), name, value);
  return bytes;
}

}  // namespace

std::string as_protobuf(const Json& export_request) {
  return message_of("", export_request);
}

Json response_from_protobuf(std::string_view bytes) try {
  using enum protozero::pbf_wire_type;
  protozero::pbf_reader response(bytes.data(), bytes.size());
  if (!response.next(1, length_delimited)) return {};
  Json partial;
  for (auto fields = response.get_message(); fields.next();) {
    if (fields.tag_and_type() == protozero::tag_and_type(1, varint))
      partial["rejectedSpans"] = fields.get_int64();
    else if (fields.tag_and_type() == protozero::tag_and_type(2, length_delimited))
      partial["errorMessage"] = fields.get_string();
    else
      fields.skip();
  }
  return {{"partialSuccess", std::move(partial)}};
} catch (const protozero::exception&) {
  return {};
}

}  // namespace tenon::otel
