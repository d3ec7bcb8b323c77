// Bytes that have arrived, for the parsers. They do no I/O of their own.
#pragma once

#include <span>

#include "tenon/error.hpp"

namespace tenon::network {

class Inbox {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  virtual ~Inbox() = default;

  std::string_view unread() const { return std::string_view(bytes_).substr(start_, end_ - start_); }
  void consume(std::size_t count) { start_ += count; }

  /// Waits for more. False at the end of the stream.
  Result<bool> fill() {
    constexpr std::size_t piece = 16 << 10;
    if (start_ > 0) std::ranges::copy(unread(), bytes_.begin());
    end_ -= std::exchange(start_, 0);
    if (bytes_.size() < end_ + piece) bytes_.resize(end_ + piece);
    TENON_TRY(count, receive(std::span(bytes_).subspan(end_)));
    end_ += count;
    return count > 0;
  }

  Result<std::string> take(std::size_t count) {
    while (unread().size() < count) {
      TENON_TRY(more, fill());
      if (!more) return fail(Code::unavailable, "the connection ended too early");
    }
    std::string taken(unread().substr(0, count));
    consume(count);
    return taken;
  }

 private:
  /// Waits for at least one byte, and gives 0 at the end.
  virtual Result<std::size_t> receive(std::span<char> buffer) = 0;

  std::string bytes_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace tenon::network
