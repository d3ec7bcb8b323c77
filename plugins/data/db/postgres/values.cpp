#include "postgres/values.hpp"

#include "tenon/support/hex.hpp"
#include "tenon/support/number.hpp"

namespace tenon::db {
namespace {

enum Type : Oid {
  bool_type = 16,
  bytea_type = 17,
  int8_type = 20,
  int2_type = 21,
  int4_type = 23,
  text_type = 25,
  float4_type = 700,
  float8_type = 701,
  numeric_type = 1700,
};

// PostgreSQL's text cannot hold NUL, and a user's can. So 00 is stored as 01 01, and 01 as 01 02, which keeps
// equality, prefixes and the order of bytes.

std::string without_nul(const std::string& text) {
  if (text.find('\0') == std::string::npos && text.find('\1') == std::string::npos) return text;
  std::string stored;
  for (const char letter : text) {
    if (letter == 0 || letter == 1) {
      stored += {'\1', static_cast<char>(letter + 1)};
    } else {
      stored += letter;
    }
  }
  return stored;
}

std::string with_nul(std::string_view stored) {
  if (stored.find('\1') == std::string_view::npos) return std::string(stored);
  std::string text;
  for (std::size_t at = 0; at < stored.size(); ++at) {
    const auto pair = stored.substr(at, 2);
    text += pair == "\1\1" || pair == "\1\2" ? static_cast<char>(stored[++at] - 1) : stored[at];
  }
  return text;
}

}  // namespace

Result<Parameter> to_parameter(const Json& value) {
  if (value.is_null()) return Parameter{};
  if (const auto* text = value.get_ptr<const std::string*>()) return Parameter{0, without_nul(*text)};
  if (value.is_binary()) return Parameter{bytea_type, std::string(bytes_of(value)), true};
  // Both a BOOLEAN and a BIGINT take these.
  if (value.is_boolean()) return Parameter{0, value == true ? "1" : "0"};
  if (value.is_number_float()) return Parameter{float8_type, dump(value)};
  TENON_TRY(whole, decode<std::int64_t>(value));
  return Parameter{int8_type, std::to_string(whole)};
}

Parameter unused_parameter() {
  return {text_type};
}

Json from_column(Oid type, std::string_view text) {
  switch (type) {
    case bool_type:
      return text == "t" ? 1 : 0;
    case bytea_type:
      return Json::binary(bytes_of_hex(trim(text, "\\x")).value_or(std::vector<std::uint8_t>()));
    case int2_type:
    case int4_type:
    case int8_type:
    case numeric_type:
      if (const auto whole = parse_number<std::int64_t>(text)) return *whole;
      [[fallthrough]];
    case float4_type:
    case float8_type:
      return encode(parse_number<double>(text));
    default:
      return with_nul(text);
  }
}

}  // namespace tenon::db
