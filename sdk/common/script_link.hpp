// The messages between Tenon and a script, as docs/script-link.md specifies them. No I/O.
#pragma once

#include <optional>

#include "tenon/codec.hpp"

namespace tenon::scripts {

inline constexpr int link_descriptor = 3;
inline constexpr std::size_t most_head_bytes = 1 << 20;
inline constexpr std::size_t most_payload_bytes = std::size_t{256} << 20;

struct Message {
  Json head;
  std::string json;
  std::string bytes;

  std::string_view op() const { return text_of(head, "op"); }
  std::uint64_t number(const char* key) const { return member_as<std::uint64_t>(head, key); }
  int status() const { return member_as<int>(head, "status"); }
};

inline std::string frame_of(Json head, std::string_view json = {}, std::string_view bytes = {}) {
  if (!json.empty()) head["json"] = json.size();
  if (!bytes.empty()) head["bytes"] = bytes.size();
  return concat(dump(head), '\n', json, bytes);
}

class FrameReader {
 public:
  void feed(std::string_view bytes) {
    buffer_.erase(0, std::exchange(start_, 0));
    buffer_ += bytes;
  }

  /// Nothing until a message is whole. After an error the link is of no more use.
  Result<std::optional<Message>> next() {
    const auto broken = [](std::string_view what) {
      return fail(Code::internal, concat("it sent ", what, " on its link to Tenon"),
                  "Leave descriptor 3 to the SDK.");
    };
    if (!head_) {
      const auto end = buffer_.find('\n', start_);
      if (std::min(end, buffer_.size()) - start_ > most_head_bytes) return broken("a line of over 1 MiB");
      if (end == std::string::npos) return std::nullopt;
      auto head = parse_json(std::string_view(buffer_).substr(start_, end - start_));
      if (!head || !member(*head, "op").is_string()) return broken("what is no message");
      head_ = std::move(*head);
      start_ = end + 1;
    }
    const auto json = member_as<std::uint64_t>(*head_, "json");
    const auto bytes = member_as<std::uint64_t>(*head_, "bytes");
    if (json > most_payload_bytes || bytes > most_payload_bytes - json) return broken("over 256 MiB at once");
    if (buffer_.size() - start_ < json + bytes) return std::nullopt;
    Message message{*std::exchange(head_, std::nullopt), buffer_.substr(start_, json),
                    buffer_.substr(start_ + json, bytes)};
    start_ += json + bytes;
    if (start_ == buffer_.size() && std::exchange(start_, 0) > 0) std::string().swap(buffer_);
    return message;
  }

 private:
  std::string buffer_;
  std::size_t start_ = 0;
  /// Of a message whose payload is still on its way.
  std::optional<Json> head_;
};

}  // namespace tenon::scripts
