// Server-sent events, as the HTML standard defines them. It does no I/O.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tenon/error.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::sse {

/// Its texts are valid during the callback.
struct Event {
  std::string_view name;  ///< "message", unless the server gave one.
  std::string_view data;
};

/// Takes a stream in pieces that may end anywhere, even inside a character or a line break.
class Parser {
 public:
  using OnEvent = std::function<void(const Event&)>;
  /// For a line that is no field of the standard's and no comment, such as one of a plain JSON body.
  using OnStray = std::function<void(std::string_view line)>;

  explicit Parser(OnEvent on_event, OnStray on_stray = {},
                  std::size_t max_event_bytes = std::size_t{64} << 20)
      : on_event_(std::move(on_event)), on_stray_(std::move(on_stray)), max_event_bytes_(max_event_bytes) {}

  /// Fails only for an event over the limit.
  Result<> feed(std::string_view bytes) {
    while (!bytes.empty()) {
      if (std::exchange(after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
      const auto size = static_cast<std::size_t>(
          std::ranges::find_if(bytes, [](char byte) { return byte == '\n' || byte == '\r'; }) -
          bytes.begin());
      if (data_.size() + line_.size() + size > max_event_bytes_) {
        return fail(Code::validation,
                    concat("a server-sent event is larger than ", max_event_bytes_, " bytes"),
                    "Have the server send less at once.");
      }
      line_ += bytes.substr(0, size);
      if (size == bytes.size()) break;
      after_return_ = bytes[size] == '\r';
      bytes.remove_prefix(size + 1);
      end_line();
    }
    return {};
  }

  /// Delivers a last event that lacks its blank line. The standard drops such an event, since it may be cut:
  /// call this only where the data itself shows whether it is whole.
  void flush() {
    if (!line_.empty()) end_line();
    dispatch();
  }

  /// For a reconnection: the id of the last whole event, and the wait that the server asked for.
  const std::string& last_id() const { return last_id_; }
  std::optional<std::uint32_t> retry_ms() const { return retry_ms_; }

 private:
  void end_line() {
    std::string_view line = line_;
    if (std::exchange(first_line_, false) && line.starts_with(byte_order_mark))
      line.remove_prefix(byte_order_mark.size());
    if (line.empty()) {
      dispatch();
    } else if (line.front() != ':') {
      read_field(line);
    }
    line_.clear();
  }

  void read_field(std::string_view line) {
    const auto name = line.substr(0, line.find(':'));
    auto value = line.substr(std::min(name.size() + 1, line.size()));
    if (value.starts_with(' ')) value.remove_prefix(1);
    if (name == "data") {
      (data_ += value) += '\n';
    } else if (name == "event") {
      name_ = value;
    } else if (name == "id") {
      if (value.find('\0') == std::string_view::npos) id_ = value;
    } else if (name == "retry") {
      std::uint32_t wait = 0;
      const auto [end, fault] = std::from_chars(value.begin(), value.end(), wait);
      if (fault == std::errc() && end == value.end()) retry_ms_ = wait;
    } else if (on_stray_) {
      on_stray_(line);
    }
  }

  void dispatch() {
    last_id_ = id_;
    if (!data_.empty()) {
      data_.pop_back();
      on_event_({name_.empty() ? "message" : std::string_view(name_), data_});
    }
    data_.clear();
    name_.clear();
  }

  OnEvent on_event_;
  OnStray on_stray_;
  std::size_t max_event_bytes_;
  std::string line_;
  std::string name_;
  std::string data_;
  std::string id_;
  std::string last_id_;
  std::optional<std::uint32_t> retry_ms_;
  bool first_line_ = true;
  bool after_return_ = false;
};

}  // namespace tenon::sse
