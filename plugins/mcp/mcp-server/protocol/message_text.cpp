#include "protocol/message_text.hpp"

namespace tenon::mcp {
namespace {

std::size_t verbatim_size(const Json& value) {
  if (!value.is_structured()) return value.is_binary() ? value.get_binary().size() : 0;
  std::size_t size = 0;
  for (const Json& item : value) size += verbatim_size(item);
  return size;
}

void append_value(std::string& text, const Json& value) {
  if (value.is_binary()) {
    text.append(reinterpret_cast<const char*>(value.get_binary().data()), value.get_binary().size());
  } else if (verbatim_size(value) == 0) {
    append_json(text, value);
  } else {
    char before = value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      text += std::exchange(before, ',');
      if (value.is_object()) {
        append_json(text, item.key());
        text += ':';
      }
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
  // A tool's result stands there twice, once with its quotes escaped.
  text.reserve((verbatim_size(message) * 9 / 4) + 256);
  append_value(text, message);
  return text;
}

}  // namespace tenon::mcp
