// The host's record of one call.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "kernel/boot/running.hpp"
#include "kernel/catalog/registry.hpp"
#include "tenon/contracts/offer.hpp"

namespace tenon::runtime {

using Clock = std::chrono::steady_clock;

/// How long a cancelled handler may take to finish before its caller stops waiting.
inline constexpr std::chrono::seconds grace_period{2};

/// Text that is made when it is first asked for. A copy starts without it, since its owner is about to
/// change.
class LazyText {
 public:
  LazyText() = default;
  LazyText(const LazyText& /*other*/) {}
  LazyText& operator=(const LazyText&) = delete;

  template <class Make>
  const std::string& get(const Make& make) const {
    std::call_once(made_, [&] { text_ = make(); });
    return text_;
  }

 private:
  mutable std::once_flag made_;
  mutable std::string text_;
};

/// What a nested call inherits, and shares with its parent unless it narrows it.
struct Frame {
  Caller caller;
  Json context = Json(Json::value_t::object);
  /// A person typed the call, which is its own approval.
  bool typed = false;
  /// How often a caller has been derived on the way here.
  int derivations = 0;
  /// Its members of a CallInfo, as JSON.
  LazyText described;

  Viewer viewer() const { return {caller, member(context, host::offer_key)}; }
};

/// A nested call's options, and the frame that they lead to. A server gives the same ones to call after call.
struct Derivation {
  std::string text;
  const Module* maker = nullptr;
  std::shared_ptr<const Frame> from;
  CallOptions options;
  std::shared_ptr<const Frame> frame;
};

/// The way out of a call: events, questions and streamed input, and then exactly one outcome.
class Outlet {
 public:
  Outlet(const tenon_sink& sink, const tenon_source* source);

  void announce(tenon_call id) const;
  void emit(const tenon_payload& event);
  /// Whether the caller answered into `reply`.
  bool ask(const tenon_payload& question, const tenon_sink& reply);
  std::int64_t read(char* buffer, std::size_t capacity);
  void close_input();

  /// Never blocks. If the sink or the source is in use, whoever leaves it last hands the outcome over.
  void deliver(tenon_status status, const tenon_payload& outcome);
  /// Waits for the hand-over. Returns false at `until`.
  bool wait(Clock::time_point until = Clock::time_point::max());

 private:
  bool enter();
  void leave();
  void hand_over(tenon_status status, const tenon_payload& outcome);

  tenon_sink sink_{};
  tenon_source source_{};
  std::atomic<bool> input_closed_ = false;
  std::recursive_mutex emitting_;

  std::mutex mutex_;
  std::condition_variable handed_over_;
  int users_ = 0;
  bool ended_ = false;
  bool done_ = false;
  tenon_status kept_status_ = TENON_OK;
  std::string kept_json_;
  std::string kept_bytes_;
};

struct HeldObject;
using StopCallback = std::stop_callback<std::function<void()>>;

struct CallState {
  CallState(const tenon_sink& sink, const tenon_source* source) : outlet(sink, source) {}

  // Fixed before the call starts.
  tenon_call id = 0;
  std::shared_ptr<CallState> parent;
  /// The table through which it was made.
  const tenon_host* maker = nullptr;
  /// Null for the program that runs the host.
  const Module* from = nullptr;
  const Entry* entry = nullptr;
  std::shared_ptr<const Frame> frame;
  Clock::time_point deadline = Clock::time_point::max();
  int depth = 0;
  Json input;
  /// The result hooks that will see its outcome.
  std::vector<const struct Hook*> result_hooks;

  Outlet outlet;
  std::stop_source stop;
  /// What the calls beneath it follow, where it drains: its end, and not its cancellation.
  std::stop_source ended{std::nostopstate};
  std::optional<StopCallback> follows_parent;
  /// Set by whoever gives the outcome: the handler, or the host when it stops waiting.
  std::atomic<bool> concluded = false;

  std::mutex derivation_mutex;
  std::shared_ptr<const Derivation> last_derivation;

  /// Guards the next three.
  std::mutex mutex;
  bool finished = false;
  std::unique_ptr<StopCallback> on_cancel;
  std::unique_ptr<StopCallback> gives_up;

  /// The handles that it owns or has resolved. The handles' mutex guards both.
  std::vector<std::shared_ptr<HeldObject>> held;
  bool let_go = false;

  bool late() const { return deadline != Clock::time_point::max() && Clock::now() >= deadline; }
  bool should_stop() const { return stop.stop_requested() || late(); }
  /// `timeout` or `cancelled`.
  Error why_stopped() const;
  /// Whether `other` is this call or one above it.
  bool is_within(const CallState* other) const;
  /// Such as "tool 'read_file'".
  std::string label() const { return concat(entry->kind(), " '", entry->name, "'"); }
};

}  // namespace tenon::runtime
