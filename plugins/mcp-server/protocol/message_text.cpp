#include "protocol/message_text.hpp"

namespace tenon::mcp {
namespace {

bool holds_verbatim(const Json& value) {
  return value.is_binary() || (value.is_structured() && std::ranges::any_of(value, holds_verbatim));
}

void append_value(std::string& text, const Json& value) {
  if (value.is_binary()) {
    text.append(reinterpret_cast<const char*>(value.get_binary().data()), value.get_binary().size());
  } else if (!holds_verbatim(value)) {
    text += dump(value);
  } else {
    char before = value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      text += std::exchange(before, ',');
      if (value.is_object()) (text += dump(item.key())) += ':';
      append_value(text, *item);
    }
    text += value.is_object() ? '}' : ']';
  }
}

}  // namespace

Json verbatim(std::string_view json) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(json.data());
  return Json::binary({bytes, bytes + json.size()});
}

std::string message_text(const Json& message) {
  std::string text;
  append_value(text, message);
  return text;
}

}  // namespace tenon::mcp
