// Hands the notices that one connection hears to the subscriptions of this process.

#include <thread>

#include "batches.hpp"
#include "contributions.hpp"
#include "database.hpp"
#include "tenon/support/process.hpp"

namespace tenon::db {
namespace {

class Inbox {
 public:
  explicit Inbox(std::string channel) : channel_(std::move(channel)) {}

  void deliver(const std::vector<Notice>& notices, bool missed) {
    constexpr std::size_t most_unread = 1000;
    const std::scoped_lock lock(mutex_);
    for (const Notice& notice : notices) {
      if (notice.channel != channel_ || has(unread_.payloads, notice.payload)) continue;
      missed = missed || unread_.payloads.size() == most_unread;
      if (unread_.payloads.size() < most_unread) unread_.payloads.push_back(notice.payload);
    }
    unread_.missed = unread_.missed || missed;
    if (has_news()) came_.notify_all();
  }

  Heard take(std::chrono::milliseconds patience, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    came_.wait_for(lock, stop, patience, [&] { return has_news(); });
    return std::exchange(unread_, {});
  }

 private:
  bool has_news() const { return unread_.missed || !unread_.payloads.empty(); }

  const std::string channel_;
  std::mutex mutex_;
  std::condition_variable_any came_;
  Heard unread_;
};

/// It connects with the first subscription, and again whenever the connection breaks.
class Listener {
 public:
  explicit Listener(Instance& instance) : database_(instance.state<Database>()) {}

  Result<std::shared_ptr<Inbox>> subscribe(std::string channel, const Call& call) {
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable()) {
      TENON_CHECK(connect(&call));
      thread_ = std::jthread([this](const std::stop_token& stop) { relay(stop); });
    }
    auto inbox = std::make_shared<Inbox>(std::move(channel));
    std::erase_if(inboxes_, [](const auto& it) { return it.expired(); });
    inboxes_.push_back(inbox);
    return inbox;
  }

 private:
  Result<> connect(const Call* call) {
    TENON_TRY(opened, database_.open(call));
    TENON_TRY(descriptor, opened->start_listening());
    opened->serve(nullptr);
    connection_ = std::move(opened);
    descriptor_ = descriptor;
    return {};
  }

  void relay(const std::stop_token& stop) {
    const Wakeup stopped;
    const std::stop_callback wake(stop, [&] { stopped.raise(); });
    while (!stop.stop_requested()) {
      std::vector<Notice> notices;
      const auto whole =
          connection_ ? connection_->take_notices(notices) : connect(nullptr).map([] { return false; });
      if (whole) {
        const std::scoped_lock lock(mutex_);
        for (const auto& subscribed : inboxes_) {
          if (const auto inbox = subscribed.lock()) inbox->deliver(notices, !*whole);
        }
      } else {
        connection_.reset();
      }
      std::array watched{pollfd{stopped.descriptor(), POLLIN, 0},
                         pollfd{connection_ ? descriptor_ : -1, POLLIN, 0}};
      wait_for_any(watched, Deadline(std::chrono::milliseconds(connection_ ? 1000 : 250)));
    }
  }

  Database& database_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<Inbox>> inboxes_;
  // Once the thread runs, these two are its own.
  std::unique_ptr<Connection> connection_;
  int descriptor_ = -1;
  std::jthread thread_;
};

Result<Subscription> subscribe(const Channel& wanted, Call& call) {
  TENON_TRY(inbox, call.state<Listener>().subscribe(shared_name(call.info(), wanted.channel), call));
  TENON_TRY(handle, call.hold(std::move(inbox), {.for_caller = true}));
  return Subscription{handle};
}

Result<Heard> await_notices(const Waiting& wanted, Call& call) {
  TENON_TRY(inbox, call.held<Inbox>(wanted.subscription));
  std::stop_source stop;
  const auto watch = call.on_cancel([&] { stop.request_stop(); });
  Heard heard = inbox->take(std::chrono::milliseconds(wanted.timeout_ms), stop.get_token());
  TENON_CHECK(call.proceed());
  return heard;
}

}  // namespace

void add_notice_services(Module& module) {
  module.state<Listener>();
  module.service(listen, subscribe).read_only();
  module.service(wait, await_notices).read_only();
}

}  // namespace tenon::db
