// A response on its way from the threads that make it to the event loop that sends it.
#pragma once

#include <condition_variable>
#include <mutex>

#include "tenon/contracts/server.hpp"

namespace tenon::server {

struct Answer {
  Response head;
  std::string body;
};

/// An error as a response. The status is by default that of its code.
Answer refusal(const Error& error, std::optional<int> status = {}, Texts headers = {});

enum class Progress : std::uint8_t {
  waiting,
  admitted,  ///< The caller may send the body, or the next piece of a streamed one.
  whole,     ///< The head and all of the body are there.
  streaming,
  ended,
  broken,
};

struct Delivery {
  Progress progress = Progress::waiting;
  /// It comes once.
  std::optional<Response> head;
  std::string bytes;
};

class Outbox {
 public:
  /// `wake` tells the loop that there is something to take. It must not block.
  explicit Outbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  // For whoever makes the response. What comes out of order is ignored.

  void admit();
  void answer(Answer answer);
  void begin(Response head);
  /// Waits while the client is far behind. A subscription does so only for its own handler.
  void write(std::string_view bytes, bool by_handler);
  /// Ends a stream. It returns false if no response has begun.
  bool end(bool whole);

  // For the loop.

  Delivery take();
  /// Nothing more will be taken, and `wake` is not called again.
  void close();

 private:
  bool has_begun() const { return waiting_.progress > Progress::admitted; }
  void advance(Progress progress);

  std::mutex mutex_;
  std::condition_variable taken_;
  std::function<void()> wake_;
  Delivery waiting_;
  bool woken_ = false;
  bool subscription_ = false;
};

}  // namespace tenon::server
