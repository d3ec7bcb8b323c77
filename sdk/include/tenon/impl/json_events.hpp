// Reads JSON through nlohmann's parser events, for the text that json_quick.hpp declines.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "tenon/json.hpp"

namespace tenon::detail {

/// Builds a value from nlohmann's parser events, within the limits.
class JsonBuilder {
 public:
  JsonBuilder(Json& root, JsonSyntax syntax) : slot_(&root), syntax_(syntax) {}

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(Json::number_integer_t value) { return put(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(std::string& value) { return put(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const auto [place, added] = open_[depth_ - 1]->get_ref<Json::object_t&>().try_emplace(name);
    slot_ = &place->second;
    if (added || syntax_.duplicate_keys) return true;
    fault_ = concat("the key '", name.substr(0, 80), "' appears twice");
    return false;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    // Drops nlohmann's "[json.exception...] parse error at line 1, column 2: " and its echo of the input.
    std::string_view cause = error.what();
    if (const auto dash = cause.find(" - "); dash != std::string_view::npos) {
      cause.remove_prefix(dash + 3);
    } else if (const auto bracket = cause.find("] "); bracket != std::string_view::npos) {
      cause.remove_prefix(bracket + 2);
    }
    fault_ = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
    return false;
  }

  const std::string& fault() const { return fault_; }

 private:
  Json& next() {
    if (depth_ == 0 || !open_[depth_ - 1]->is_array()) return *slot_;
    return open_[depth_ - 1]->get_ref<Json::array_t&>().emplace_back();
  }
  bool put(Json value) {
    next() = std::move(value);
    return true;
  }
  bool open(Json::value_t type) {
    if (depth_ == max_json_depth) {
      fault_ = concat("it is nested more than ", max_json_depth, " levels deep");
      return false;
    }
    Json& container = next() = Json(type);
    open_[depth_++] = &container;
    return true;
  }
  bool close() {
    --depth_;
    return true;
  }

  Json* slot_;
  JsonSyntax syntax_;
  std::size_t depth_ = 0;
  std::array<Json*, max_json_depth> open_;  // Only the first depth_ are ever read.
  std::string fault_;
};

/// Feeds text to nlohmann's parser and shows how far it has read, which its events do not tell.
struct JsonCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** place;

  reference operator*() const { return **place; }
  JsonCursor& operator++() {
    ++*place;
    return *this;
  }
  bool operator==(const JsonCursor& other) const { return *place == *other.place; }
};

/// Sends the parser's events for `text` to `listener`. `read` follows the parser through the text.
template <class Listener>
bool scan_json(std::string_view text, bool comments, Listener& listener, const char*& read) {
  const char* end = text.data() + text.size();
  read = text.data();
  // Json::sax_parse would also compile the readers of five binary formats.
  using Input = nlohmann::detail::iterator_input_adapter<JsonCursor>;
  return nlohmann::detail::parser<Json, Input>(Input(JsonCursor{&read}, JsonCursor{&end}), nullptr, true,
                                               comments)
      .sax_parse(&listener);
}

/// The line of the last character, other than white space, before `read`.
inline std::size_t line_before(std::string_view text, const char* read) {
  const auto seen = text.substr(0, static_cast<std::size_t>(read - text.data()));
  return 1 + static_cast<std::size_t>(
                 std::ranges::count(seen.substr(0, seen.find_last_not_of(" \t\r\n") + 1), '\n'));
}

/// The usual slips of the hand, in plain words, or "". `seen` ends with what the parser refused.
inline const char* slip_in(std::string_view seen, std::string_view fault) {
  if (seen.empty()) return "";
  const auto before = trim(seen.substr(0, seen.size() - 1));
  if ((seen.back() == '}' || seen.back() == ']') && before.ends_with(','))
    return " (a comma follows the last item)";
  if (fault.starts_with("unexpected") && !contains(fault, "end of input") && seen.back() != '}' &&
      seen.back() != ']' && seen.back() != ':' &&
      (fault.ends_with("expected '}'") || fault.ends_with("expected ']'"))) {
    return " (a comma is missing before it)";
  }
  if (!fault.starts_with("invalid literal")) return "";
  if (seen.back() == '\'') return " (strings take double quotes)";
  if (seen.back() == '#') return " (# starts no comment)";
  return static_cast<unsigned char>(seen.back()) >= 0x80
             ? " (a curly quote, or a space that is not a plain one)"
             : " (a word without quotes)";
}

}  // namespace tenon::detail
