// The socket to a script: requests and replies in both directions, from any thread.
//
// A thread that waits for a reply reads the socket itself, and serves the requests of its own call, so a
// plain call changes threads nowhere. A thread in the background reads only while no other would.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>

#include "common/script_link.hpp"
#include "common/thread_pool.hpp"
#include "tenon/request.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

/// It lasts as long as the process.
class ScriptLink {
 public:
  using Message = scripts::Message;

  class Listener {
   public:
    virtual ~Listener() = default;
    /// Sees each message but replies, in their order. It must not use the link. True if that settles it.
    virtual bool glance_at(const Message& message) = 0;
    /// Any other request or notice. It may block.
    virtual void serve(const Message& message) = 0;
    /// The outcome of a call whose thread is not there to take it.
    virtual void finish(tenon_call call, const Message& reply) = 0;
    /// `cause` is empty where the script has closed its end.
    [[noreturn]] virtual void end(std::string_view cause) = 0;
  };

  ScriptLink(Descriptor socket, Listener& listener);

  void tell(Json head, const tenon_payload& payload = {});
  Message ask(Json head, const tenon_payload& payload = {}) {
    return std::move(*ask_for_call(0, std::move(head), payload, [] {}));
  }
  /// `sent` runs once the request is out. It gives nothing where the outcome goes to Listener::finish().
  std::optional<Message> ask_for_call(tenon_call call, Json head, const tenon_payload& payload,
                                      const std::function<void()>& sent);

 private:
  struct Waiter {
    std::uint64_t id = 0;
    tenon_call call = 0;
    /// It is serving a request.
    bool busy = false;
    bool over = false;
    std::optional<Message> reply{};
    std::optional<Message> request{};
    std::condition_variable woken{};

    bool is_idle() const { return !busy && !over && !request; }
  };

  // With mutex_ held.
  void read_some(std::unique_lock<std::mutex>& lock, bool wait);
  void route(Message message);
  void route_reply(Message reply);
  void hand_on();
  void let_background_read(bool wanted);

  void read_in_background();

  Descriptor socket_;
  Descriptor readiness_;
  Listener& listener_;
  ThreadPool threads_{{.detached = true}};
  std::mutex sending_;
  /// It belongs to the thread that is reading.
  scripts::FrameReader frames_;

  std::mutex mutex_;
  bool reading_ = false;
  bool background_reads_ = false;
  std::uint64_t last_id_ = 0;
  std::list<Waiter> waiters_;
  /// The calls that the script finishes later, by their requests.
  std::map<std::uint64_t, tenon_call> deferred_;
};

}  // namespace tenon::runtime
