// Reads and writes ordinary JSON text in runs of bytes, where nlohmann goes byte by byte. Every call crosses
// the ABI as text, so this is most of what a call costs.
//
// Both directions decline whatever is wrong or unusual. json.hpp then asks nlohmann, so that the outcome is
// always nlohmann's, and the errors too.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "tenon/support/encoding.hpp"

namespace tenon::detail {

inline constexpr std::string_view escaped_bytes = "\"\\\b\f\n\r\t/";
inline constexpr std::string_view escape_letters = "\"\\bfnrt/";

/// How much of `text` stands for itself inside a JSON string: UTF-8 without a quote, backslash or control.
inline std::size_t plain_run(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t at = 0;
  while (at < text.size()) {
    if (std::uint64_t word = 0; text.size() - at >= sizeof word) {
      std::memcpy(&word, text.data() + at, sizeof word);
      // A byte's top bit is set, or borrowed from, only if one of the eight needs a closer look.
      const auto marks =
          word | (word - (ones * ' ')) | ((word ^ (ones * '"')) - ones) | ((word ^ (ones * '\\')) - ones);
      if ((marks & (ones * 0x80)) == 0) {
        at += sizeof word;
        continue;
      }
      // A borrow reaches only higher bytes, so nothing before the lowest mark needs that look.
      if constexpr (std::endian::native == std::endian::little)
        at += std::countr_zero(marks & (ones * 0x80)) / 8;
    }
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < ' ' || byte == '"' || byte == '\\') return at;
    const auto size = byte < 0x80 ? 1 : utf8_character_size(text.substr(at));
    if (size == 0) return at;
    at += size;
  }
  return at;
}

template <class Value>
class QuickReader {
 public:
  explicit QuickReader(std::string_view text) : rest_(text) {}

  bool whole(Value& value, std::size_t levels) {
    if (!any(value, levels)) return false;
    skip_space();
    return rest_.empty();
  }

 private:
  void skip_space() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\n' || rest_[0] == '\t' || rest_[0] == '\r'))
      rest_.remove_prefix(1);
  }
  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  bool next_is(char mark) {
    skip_space();
    return take({&mark, 1});
  }

  bool any(Value& value, std::size_t levels) {
    if (next_is('"')) return string((value = Value(Value::value_t::string)).template get_ref<std::string&>());
    if (take("{")) return levels > 0 && object(value, levels - 1);
    if (take("[")) return levels > 0 && array(value, levels - 1);
    if (const bool yes = take("true"); yes || take("false")) {
      value = yes;
      return true;
    }
    return take("null") || number(value);
  }

  bool object(Value& value, std::size_t levels) {
    auto& members = (value = Value(Value::value_t::object)).template get_ref<typename Value::object_t&>();
    if (next_is('}')) return true;
    for (bool more = true; more; more = next_is(',')) {
      std::string key;
      if (!next_is('"') || !string(key) || !next_is(':')) return false;
      const auto before = members.size();
      // Tenon writes keys in order, and then the hint saves the search.
      const auto place = members.try_emplace(members.end(), std::move(key));
      if (members.size() == before || !any(place->second, levels)) return false;
    }
    return take("}");
  }

  bool array(Value& value, std::size_t levels) {
    auto& items = (value = Value(Value::value_t::array)).template get_ref<typename Value::array_t&>();
    if (next_is(']')) return true;
    for (bool more = true; more; more = next_is(',')) {
      if (!any(items.emplace_back(), levels)) return false;
    }
    return take("]");
  }

  bool string(std::string& text) {
    for (;;) {
      const auto run = plain_run(rest_);
      // The string goes on at least to the next quote.
      if (text.empty() && rest_.substr(run).starts_with('\\'))
        text.reserve(std::min(rest_.find('"', run), rest_.size()));
      text += rest_.substr(0, run);
      rest_.remove_prefix(run);
      if (take("\"")) return true;
      if (!take("\\") || !escape(text)) return false;
    }
  }

  bool escape(std::string& text) {
    if (!take("u")) {
      const auto which = rest_.empty() ? std::string_view::npos : escape_letters.find(rest_[0]);
      if (which == std::string_view::npos) return false;
      text += escaped_bytes[which];
      rest_.remove_prefix(1);
      return true;
    }
    std::uint32_t point = 0;
    if (!code_unit(point) || (point & 0xFC00) == 0xDC00) return false;
    if (std::uint32_t low = 0; (point & 0xFC00) == 0xD800) {
      if (!take("\\u") || !code_unit(low) || (low & 0xFC00) != 0xDC00) return false;
      point = 0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF);
    }
    append_utf8(text, point);
    return true;
  }

  bool code_unit(std::uint32_t& unit) {
    const char* start = rest_.data();
    if (rest_.size() < 4 || std::from_chars(start, start + 4, unit, 16).ptr != start + 4) return false;
    rest_.remove_prefix(4);
    return true;
  }

  bool digits() {
    const auto before = rest_.size();
    while (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9') rest_.remove_prefix(1);
    return rest_.size() < before;
  }

  bool number(Value& value) {
    const char* start = rest_.data();
    const bool negative = take("-");
    if (!take("0") && !digits()) return false;
    const char* whole_end = rest_.data();
    if (take(".") && !digits()) return false;
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      if (!digits()) return false;
    }
    const auto integer = [&](auto number) {
      const bool fits = std::from_chars(start, whole_end, number).ec == std::errc();
      value = number;
      return fits;
    };
    if (rest_.data() == whole_end) return negative ? integer(std::int64_t{}) : integer(std::uint64_t{});
    std::array<char, 48> copy{};
    const auto size = static_cast<std::size_t>(rest_.data() - start);
    if (size >= copy.size()) return false;
    std::memcpy(copy.data(), start, size);
    char* end = nullptr;
    const double real = std::strtod(copy.data(), &end);
    value = real;
    return end == copy.data() + size && std::isfinite(real);  // A locale with a decimal comma stops early.
  }

  std::string_view rest_;
};

/// False leaves `value` in any state.
template <class Value>
bool read_quickly(std::string_view text, std::size_t levels, Value& value) {
  return QuickReader<Value>(text).whole(value, levels);
}

inline bool write_string(std::string_view rest, std::string& text) {
  constexpr std::string_view hexadecimal = "0123456789abcdef";
  // Escapes, and the few members that follow, then fit without another copy.
  if (rest.size() > 256) text.reserve(text.size() + rest.size() + (rest.size() / 8) + 128);
  for (text += '"';; rest.remove_prefix(1)) {
    const auto run = plain_run(rest);
    text += rest.substr(0, run);
    rest.remove_prefix(run);
    if (rest.empty()) break;
    const auto byte = static_cast<unsigned char>(rest[0]);
    if (byte >= 0x80) return false;
    text += '\\';
    if (const auto which = escaped_bytes.find(rest[0]); which != std::string_view::npos) {
      text += escape_letters[which];
    } else {
      text += {'u', '0', '0', hexadecimal[byte >> 4], hexadecimal[byte & 15]};
    }
  }
  text += '"';
  return true;
}

/// Appends `value` on one line. False leaves a part of it.
template <class Value>
bool write_quickly(const Value& value, std::string& text) {
  if (value.is_string()) return write_string(value.template get_ref<const std::string&>(), text);
  if (value.is_object()) {
    text += '{';
    for (const auto& [key, item] : value.template get_ref<const typename Value::object_t&>()) {
      if (!write_string(key, text)) return false;
      text += ':';
      if (!write_quickly(item, text)) return false;
      text += ',';
    }
    if (!value.empty()) text.pop_back();
    text += '}';
    return true;
  }
  if (value.is_array()) {
    text += '[';
    for (const auto& item : value.template get_ref<const typename Value::array_t&>()) {
      if (!write_quickly(item, text)) return false;
      text += ',';
    }
    if (!value.empty()) text.pop_back();
    text += ']';
    return true;
  }
  if (value.is_number_unsigned()) {
    text += std::to_string(value.template get<std::uint64_t>());
  } else if (value.is_number_integer()) {
    text += std::to_string(value.template get<std::int64_t>());
  } else if (value.is_boolean()) {
    text += value.template get<bool>() ? "true" : "false";
  } else if (value.is_null()) {
    text += "null";
  } else if (value.is_number_float() && std::isfinite(value.template get<double>())) {
    std::array<char, 64> digits{};
    text.append(digits.data(), nlohmann::detail::to_chars(digits.data(), digits.data() + digits.size(),
                                                          value.template get<double>()));
  } else {
    return false;
  }
  return true;
}

}  // namespace tenon::detail
