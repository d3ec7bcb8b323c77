// One end of the link between a host and a worker: function calls in both directions, from any thread.
//
// A thread that asks takes a channel, which one thread serves at the other end. Until the reply, that
// thread's own requests come back on the same channel and run on the thread that asked, as they would within
// one process. So a call changes threads nowhere. New channels and notices go over one control socket.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <vector>

#include "tenon/support/file.hpp"
#include "worker/channel.hpp"

namespace tenon::runtime {

/// The descriptors that a worker starts with.
namespace slot {
inline constexpr int control = 3;
inline constexpr int channel = 4;
/// The supervisor ends the worker when this closes, and writes to it how the worker ended.
inline constexpr int lifeline = 5;
/// Only a gated worker uses it: see host::worker_gate_kind. The supervisor keeps it open.
inline constexpr int gate = 6;
/// Only a worker with a list of hosts uses it: see common/broker_link.hpp. The supervisor keeps it open.
inline constexpr int broker = 7;
/// The seccomp filter, for bubblewrap or for a landlocked worker itself.
inline constexpr int filter = 8;
/// Only one of these two is there.
inline constexpr int bubblewrap_options = 9;
inline constexpr int ruleset = 9;
}  // namespace slot

struct SocketPair {
  Descriptor near;
  Descriptor far;

  /// A wait on the near end breaks off after `tick`, unless that is zero.
  static Result<SocketPair> make(int type, std::chrono::milliseconds tick);
};

/// Gets no reply.
struct Notice {
  enum Kind : std::uint64_t {
    channel,  ///< With the descriptor to serve.
    cancel,
    hurry,  ///< The host waits for the call: send its outcome if there is one.
  };
  Kind kind = channel;
  tenon_call call = 0;
};

/// A reply that owns its payload.
struct Answer {
  std::uint8_t marks = 0;
  tenon_status status = TENON_OK;
  std::uint64_t number = 0;
  std::string json;
  std::string bytes;

  /// Keeps the outcome that it is finished with.
  tenon_sink sink();
  /// Keeps what `read(buffer, capacity)` gives, as for tenon_source.
  template <class Read>
  void fill(std::uint64_t wanted, Read read) {
    bytes.resize(std::min<std::uint64_t>(wanted, 256 << 10));
    const std::int64_t count = read(bytes.data(), bytes.size());
    status = count < 0 ? TENON_ERROR : TENON_OK;
    bytes.resize(std::clamp<std::int64_t>(count, 0, static_cast<std::int64_t>(bytes.size())));
  }
  Packet packet() const;
};

class Peer : public std::enable_shared_from_this<Peer> {
 public:
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  enum class Asked : std::uint8_t { answered, not_delivered, broken };
  /// Serves the other side's requests until the reply is there. Any failure ends in on_break().
  Asked ask(const Packet& request, Received& reply, Patience* patience = nullptr);

 protected:
  Peer(Descriptor control, std::chrono::milliseconds tick) : control_(std::move(control)), tick_(tick) {}

  /// False for a request that this side does not take.
  virtual bool serve(const Packet& request, Answer& answer) = 0;
  virtual void on_notice(const Notice& notice) = 0;
  /// The link cannot go on. `cause` is empty where the other side is gone or has broken the protocol.
  virtual void on_break(std::string_view cause) = 0;

  int control() const { return control_.get(); }
  /// Blocks for one message of the control socket. False at its end.
  bool take_notice();
  bool send_notice(const Notice& notice, int attached = -1);

  void add_idle(Descriptor channel);
  void serve_on_thread(Descriptor channel);
  /// Runs `work` on a thread that keeps this alive.
  void spawn(std::function<void()> work);
  /// Ends the wait of each thread that serves a channel.
  void close_served();
  bool wait_for_threads(std::chrono::milliseconds most);

 private:
  Result<Descriptor> take_channel();
  bool await_reply(int channel, Received& reply, Patience* patience);
  bool answer(int channel, const Packet& request, Patience* patience);

  /// What one thread sends, the other side may answer to another thread. The sockets order those two, but the
  /// language knows nothing of that. So each thread passes this before it sends, and after it has read.
  void keep_order() { crossings_.fetch_add(1, std::memory_order_acq_rel); }

  Descriptor control_;
  std::chrono::milliseconds tick_;
  std::mutex mutex_;
  std::condition_variable thread_ended_;
  std::vector<Descriptor> idle_;
  std::set<int> served_;
  int threads_ = 0;
  std::atomic<unsigned> crossings_ = 0;
};

}  // namespace tenon::runtime
