// A streamed request body on its way from the event loop that receives it to the handler that reads it.
#pragma once

#include <condition_variable>
#include <mutex>

#include "tenon/contracts/server.hpp"

namespace tenon::server {

/// It holds one piece at a time, so a slow handler slows the client.
class Intake {
 public:
  /// `ask` tells the loop that the handler waits for a piece. It must not block.
  explicit Intake(std::function<void()> ask) : ask_(std::move(ask)) {}

  /// For the handler. A body that was cut is an error, and never an early end.
  Result<std::size_t> read(std::span<char> buffer) {
    std::unique_lock lock(mutex_);
    const auto has_news = [this] { return !unread_.empty() || flow_ != Flow::open; };
    if (!has_news()) ask_();
    fed_.wait(lock, has_news);
    if (unread_.empty() && flow_ == Flow::cut) return fail(Code::unavailable, "the request's body was cut");
    const auto count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

  /// For the loop, once after each `ask`.
  void feed(std::string_view piece, bool last) {
    const std::scoped_lock lock(mutex_);
    if (flow_ != Flow::open) return;
    unread_ = piece_ = piece;
    if (last) flow_ = Flow::ended;
    fed_.notify_all();
  }

  /// No more comes.
  void close() {
    const std::scoped_lock lock(mutex_);
    if (flow_ == Flow::open) flow_ = Flow::cut;
    fed_.notify_all();
  }

 private:
  enum class Flow : std::uint8_t { open, ended, cut };

  std::mutex mutex_;
  std::condition_variable fed_;
  std::function<void()> ask_;
  std::string piece_;
  std::string_view unread_;
  Flow flow_ = Flow::open;
};

}  // namespace tenon::server
