#include "worker/worker.hpp"

#include <sys/socket.h>

#include "kernel/boot/library.hpp"
#include "tenon/request.hpp"

namespace tenon::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto worker_tick = 100ms;
/// With a tick and the kill it stays within the time that the host gives any cancelled call.
constexpr auto time_to_heed = 1500ms;
constexpr auto time_to_report = 200ms;

}  // namespace

/// Stops a worker that keeps a thread of the host waiting: in silence, or for a call that is cancelled.
class Worker::Watchdog final : public Patience {
 public:
  Watchdog(Worker& worker, tenon_call call) : worker_(worker), call_(call) {}

  bool lasts() override {
    const auto now = std::chrono::steady_clock::now();
    if (now - looked_ < worker_tick / 2) return worker_.alive();
    // A longer gap was not the worker's: the host was serving it, or was itself suspended.
    const auto passed = std::min<Duration>(now - std::exchange(looked_, now), 2 * worker_tick);
    std::unique_lock lock(worker_.mutex_);
    const auto found = worker_.calls_.find(call_);
    const Open open = found != worker_.calls_.end() ? found->second : Open{.finished = true};
    lock.unlock();
    silent_ =
        open.waiting > 0 || std::exchange(heard_, open.heard) != open.heard ? Duration() : silent_ + passed;
    if (!open.finished) {
      worker_.send_notice({Notice::hurry, call_});
      if (worker_.host_->cancelled(worker_.host_, call_) != 0) ignored_ += passed;
    }
    if (ignored_ >= time_to_heed) worker_.stop(deafness());
    if (silent_ >= worker_.silence_) {
      worker_.stop(
          Error{Code::timeout,
                concat("gave no sign of life for ", worker_.silence_.count(),
                       " s, as in an endless loop, and was stopped"),
                "If the work takes that long, emit progress events, or raise limits.silenceSeconds in "
                "its manifest or under modules.limits in the settings."});
    }
    return worker_.alive();
  }

 private:
  using Duration = std::chrono::steady_clock::duration;

  Error deafness() const {
    Result<Reply> info;
    const tenon_sink sink = detail::sink_into(info);
    worker_.host_->info(worker_.host_, call_, &sink);
    const bool late = info && member(info->json, "remainingMs") == 0;
    return {late ? Code::timeout : Code::cancelled,
            concat("kept running after its call ", late ? "ran out of time" : "was cancelled",
                   ", and was stopped"),
            "A handler that runs for long should check whether it is cancelled.",
            ErrorDetail{std::string(host::ignored_cancellation)}};
  }

  Worker& worker_;
  tenon_call call_;
  std::uint64_t heard_ = 0;
  std::chrono::steady_clock::time_point looked_ = std::chrono::steady_clock::now();
  Duration silent_{};
  Duration ignored_{};
};

Result<std::shared_ptr<Worker>> Worker::start(const WorkerPlan& plan, const tenon_host* host) {
  TENON_TRY(control, SocketPair::make(SOCK_SEQPACKET, time_to_heed));
  TENON_TRY(channel, SocketPair::make(SOCK_STREAM, worker_tick));
  TENON_TRY(process, WorkerProcess::start(plan, control.far.get(), channel.far.get()));
  auto worker = std::make_shared<Worker>(plan, host, std::move(control.near), std::move(process));
  worker->add_idle(std::move(channel.near));
  worker->spawn([watched = worker.get()] { watched->watch(); });
  return worker;
}

Worker::Worker(const WorkerPlan& plan, const tenon_host* host, Descriptor control, WorkerProcess process)
    : Peer(std::move(control), worker_tick),
      name_(plan.name),
      silence_(plan.silence),
      in_use_(plan.in_use),
      host_(host),
      process_(std::move(process)) {}

Peer::Asked Worker::ask_in_time(const Packet& request, Received& reply, tenon_call call) {
  if (!alive()) return Asked::not_delivered;
  Watchdog watchdog(*this, call);
  return ask(request, reply, &watchdog);
}

Result<std::string> Worker::boot_step(const Packet& request, const char* step) {
  Received reply;
  if (ask_in_time(request, reply) != Asked::answered) {
    cause_of_end();
    if (diagnosis_) return fail(*diagnosis_);
    return fail(cause_->code, concat("while ", step, " it ", cause_->message), cause_->hint);
  }
  if (request.op == Op::load && reply.status >= 0) return std::string(reply.json);
  Captured captured;
  const tenon_payload payload = reply.payload();
  if (const tenon_sink sink = captured.sink(); (reply.marks & mark::outcome) != 0)
    sink.finish(sink.context, reply.status, &payload);
  auto answer = request.op == Op::load ? fail(error_from_json(parse_json(reply.json).value_or(Json())))
                                       : captured.take("init");
  if (!answer) stop();
  return answer;
}

Result<std::string> Worker::load(const WorkerPlan& plan) {
  return boot_step({.op = Op::load, .json = plan.programs, .name = plan.library}, "loading");
}

Result<std::string> Worker::create(std::string_view setup) {
  return boot_step({.op = Op::create, .json = setup}, "booting");
}

bool Worker::invoke(tenon_call id, const tenon_request& request) {
  const Packet packet = Packet{.op = Op::invoke, .subject = id}.carry(request);
  if (!packet.fits()) {
    const tenon_payload error{detail::to_abi(oversize_error)};
    host_->finish(host_, id, TENON_ERROR, &error);
    return true;
  }
  Received reply;
  if (!enrol(id)) return false;
  const Asked asked = ask_in_time(packet, reply, id);
  if (asked == Asked::not_delivered) {
    const std::scoped_lock lock(mutex_);
    host_->on_cancel(host_, id, nullptr, nullptr);
    return calls_.erase(id) == 0;
  }
  if (asked == Asked::answered) served_ = true;
  if (asked == Asked::broken) {
    fail_call(id, cause_of_end());
  } else if ((reply.marks & mark::outcome) != 0) {
    const tenon_payload outcome = reply.payload();
    host_->finish(host_, id, reply.status, &outcome);
    settle(id, &Open::finished);
  }
  settle(id, &Open::returned);
  return true;
}

bool Worker::enrol(tenon_call id) {
  const auto pass_on = [](void* context) {
    const Open& open = *static_cast<Open*>(context);
    if (open.worker->alive() && !open.worker->send_notice({Notice::cancel, open.id}))
      open.worker->on_break({});
  };
  const std::scoped_lock lock(mutex_);
  if (!closed_) host_->on_cancel(host_, id, pass_on, &calls_.emplace(id, Open{this, id}).first->second);
  return !closed_;
}

void Worker::fail_call(tenon_call id, const Error& error) {
  detail::send_outcome(fail(error), [&](tenon_status status, const tenon_payload* payload) {
    host_->finish(host_, id, status, payload);
  });
}

void Worker::note(tenon_call id, int more_waiting, bool sign_of_life) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = calls_.find(id); found != calls_.end()) {
    found->second.waiting += more_waiting;
    found->second.heard += sign_of_life ? 1 : 0;
  }
}

void Worker::settle(tenon_call id, bool Open::* what) {
  std::unique_lock lock(mutex_);
  const auto found = calls_.find(id);
  if (found == calls_.end()) return;
  found->second.*what = true;
  if (found->second.returned && found->second.finished) calls_.erase(found);
  leave_if_idle(lock);
}

bool Worker::has_handle_for(tenon_call id) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      handles_, [&](const auto& it) { return host_->resolve_handle(host_, id, it.first) != nullptr; });
}

void Worker::retire() {
  std::unique_lock lock(mutex_);
  retiring_ = true;
  leave_if_idle(lock);
}

void Worker::leave_if_idle(std::unique_lock<std::mutex>& lock) {
  if (!retiring_ || !calls_.empty() || !handles_.empty() || closed_) return;
  closed_ = true;
  lock.unlock();
  spawn([this] { shut_down(); });
}

void Worker::shut_down() {
  if (destroyed_.exchange(true) || !alive()) return;
  Received reply;
  if (ask_in_time({.op = Op::destroy}, reply) != Asked::answered)
    host_->log(host_, TENON_LOG_WARNING, detail::to_abi(concat("at shutdown: ", cause_of_end().message)));
  stop(Error{Code::cancelled, "was shut down"});
}

void Worker::on_break(std::string_view cause) {
  if (!cause.empty())
    return stop(Error{Code::unavailable, std::string(cause), "Report this to the module's author."});
  // A dying process closes its sockets just before the supervisor learns why.
  stopping_ = true;
  stopped_.raise();
}

void Worker::stop(std::optional<Error> cause) {
  if (const std::scoped_lock lock(mutex_); !stopping_.exchange(true)) cause_ = std::move(cause);
  process_.stop();
  stopped_.raise();
}

Error Worker::cause_of_end() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return over_; });
  return {cause_->code, concat("module '", name_, "' ", cause_->message), cause_->hint, cause_->detail};
}

void Worker::stop_if_deaf() {
  std::unique_lock lock(mutex_);
  bool deaf = false;
  for (auto& [id, open] : calls_) {
    if (open.returned && host_->cancelled(host_, id) != 0) deaf |= ++open.ignored > silence_;
  }
  lock.unlock();
  if (!deaf) return;
  stop(Error{
      Code::timeout,
      concat("did not finish a call in the ", silence_.count(), " s after its cancellation, and was stopped"),
      "Report this to the module's author."});
}

void Worker::watch() {
  Deadline next_look(1s);
  std::array<pollfd, 4> watched{{{process_.lifeline(), POLLIN},
                                 {stopped_.descriptor(), POLLIN},
                                 {control(), POLLIN},
                                 {process_.output(), POLLIN}}};
  for (Deadline deadline; watched[0].revents == 0 && !deadline.passed();) {
    wait_for_any(watched, watched[1].fd < 0 ? deadline : next_look);
    if (next_look.passed()) {
      stop_if_deaf();
      next_look = Deadline(1s);
    }
    if (watched[3].revents != 0) process_.relay_output();
    if (watched[3].revents == POLLHUP) watched[3].fd = -1;
    if (watched[2].revents != 0 && !take_notice()) {
      watched[2].fd = -1;
      on_break({});
    }
    if (watched[1].revents == 0) continue;
    watched[1].fd = -1;
    deadline = Deadline(time_to_report);
  }
  process_.stop();
  Error reported = process_.ending();
  close_served();

  std::unique_lock lock(mutex_);
  stopping_ = closed_ = over_ = true;
  if (!cause_) cause_ = std::move(reported);
  diagnosis_ = process_.diagnosis();
  const auto calls = std::exchange(calls_, {});
  const auto own_calls = std::exchange(own_calls_, {});
  lock.unlock();
  ended_.notify_all();
  for (const tenon_call id : own_calls) host_->cancel(host_, id);
  for (const auto& [id, open] : calls) fail_call(id, cause_of_end());
  process_.reap();
}

}  // namespace tenon::runtime
