// Questions that have gone to a client, and wait for its answer. Any thread may use these.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "tenon/call.hpp"

namespace tenon::api {

/// The reason of the error for a question that a drain has ended.
inline constexpr std::string_view server_stopped = "server_stopped";

class Questions {
 public:
  /// Ends waits for good.
  class Patience {
    friend class Questions;
    explicit Patience(std::uint64_t drains) : drains_(drains) {}
    std::uint64_t drains_;
    bool over_ = false;
  };

  struct Terms {
    std::string asked;
    const Patience* patience;
    std::optional<std::chrono::steady_clock::time_point> deadline;
  };

  /// It lasts until the next drain at most.
  Patience patience();
  /// `send` gets the question's id, and puts it to the client. It blocks until an answer comes.
  Result<Reply> ask(const Terms& terms, const std::function<void(const std::string&)>& send);
  void give_up(Patience& patience);
  /// A server that is stopping takes no more answers, so the calls that have begun can ask nobody.
  void drain();
  /// Only who was asked can answer.
  Result<> answer(const std::string& id, const std::string& by, Result<Reply> answer);

 private:
  struct Waiting {
    std::string asked;
    std::optional<Result<Reply>> answer;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Waiting> waiting_;
  std::uint64_t drains_ = 0;
};

/// Stands for whoever signed in.
inline std::string identity_of(const Caller& caller) {
  return caller.identity ? std::string(text_of(*caller.identity, "id")) : std::string();
}

}  // namespace tenon::api
