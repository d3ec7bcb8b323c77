// The bodies of json.hpp.
#pragma once

#include "tenon/impl/json_count.hpp"
#include "tenon/impl/json_events.hpp"
#include "tenon/impl/json_quick.hpp"
#include "tenon/json.hpp"

namespace tenon {
namespace detail {

/// JSON may hold half of a surrogate pair, as where JavaScript cut a text within an emoji, but UTF-8 cannot.
/// This puts U+FFFD for each, and gives nothing if there is none.
inline std::optional<std::string> with_whole_letters(std::string_view text) {
  const auto is_half = [&](std::size_t at, std::string_view second_digits) {
    return at + 6 <= text.size() && text[at] == '\\' && text[at + 1] == 'u' && (text[at + 2] | ' ') == 'd' &&
           text.substr(at + 3, 3).find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos &&
           second_digits.find(static_cast<char>(text[at + 3] | ' ')) != std::string_view::npos;
  };
  std::optional<std::string> mended;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    if (is_half(at, "89ab") && is_half(at + 6, "cdef")) {
      at += 6;
    } else if (is_half(at, "89abcdef")) {
      (mended ? *mended : mended.emplace(text)).replace(at + 2, 4, "fffd");
    }
  }
  return mended;
}

}  // namespace detail

void append_json(std::string& text, const Json& value) {
  const auto size = text.size();
  if (detail::write_quickly(value, text)) return;
  text.resize(size);
  text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string dump(const Json& value, int indent) {
  if (indent >= 0) return value.dump(indent, ' ', false, Json::error_handler_t::replace);
  std::string text;
  append_json(text, value);
  return text;
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  if (!object.is_object()) return absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string_view text_of(const Json& object, std::string_view key, std::string_view otherwise) {
  const Json& value = member(object, key);
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : otherwise;
}

bool is_true(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_boolean() && value.get<bool>();
}

Result<Json> parse_json(std::string_view text, std::string_view origin, JsonSyntax syntax) {
  if (text.size() > max_json_bytes) {
    return fail(Code::validation, concat(origin, ": JSON is larger than 64 MiB"),
                "Send less at once, or send the data as bytes.");
  }
  if (detail::has_too_many_values(text)) {
    return fail(Code::validation,
                concat(origin, ": JSON has more than ", detail::most_json_values, " values"),
                "Send less at once, or send the data as bytes.");
  }
  if (Json quick; detail::read_quickly(text, max_json_depth, quick)) return quick;
  Json value;
  detail::JsonBuilder builder(value, syntax);
  const char* read = nullptr;
  const bool parsed = detail::scan_json(text, syntax.comments, builder, read);
  // nlohmann takes a NUL byte for the end of the input.
  const bool cut = parsed && read != text.data() && read[-1] == '\0';
  if (parsed && !cut) return value;
  if (const auto mended = syntax.half_pairs ? detail::with_whole_letters(text) : std::nullopt)
    return parse_json(*mended, origin, syntax);
  if (text.size() > 2 && (text[0] == '\0' || text[1] == '\0')) {
    return fail(Code::validation,
                concat(origin, ":1: invalid JSON: it has NUL bytes, as UTF-16 and UTF-32 do"),
                "Save it as UTF-8.");
  }
  return fail(Code::validation,
              concat(origin, ':', detail::line_before(text, read),
                     ": invalid JSON: ", cut ? "unexpected NUL byte" : builder.fault(),
                     detail::slip_in({text.begin(), read}, builder.fault())),
              "Correct the JSON at that line.");
}

Json error_to_json(const Error& error) {
  Json value(Json::value_t::object);
  value["code"] = name_of(error.code);
  value["message"] = error.message;
  value["hint"] = error.hint;
  if (error.detail) value["detail"]["reason"] = error.detail->reason;
  if (error.detail && !error.detail->field.empty()) value["detail"]["field"] = error.detail->field;
  if (error.detail && !error.detail->other_fields.empty())
    value["detail"]["otherFields"] = error.detail->other_fields;
  return value;
}

Error error_from_json(const Json& value) {
  Error error{code_named(text_of(value, "code")), std::string(text_of(value, "message", "it gave no cause")),
              std::string(text_of(value, "hint"))};
  const Json& detail = member(value, "detail");
  if (!detail.is_object()) return error;
  error.detail = {std::string(text_of(detail, "reason")), std::string(text_of(detail, "field"))};
  for (const Json& field : member(detail, "otherFields")) {
    if (field.is_string()) error.detail->other_fields.push_back(field.get<std::string>());
  }
  return error;
}

}  // namespace tenon
