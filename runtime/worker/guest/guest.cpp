#include "worker/guest/guest.hpp"

#include <cstdio>

#include "kernel/boot/library.hpp"
#include "tenon/request.hpp"
#include "worker/guest/guest_table.hpp"
#include "worker/guest/programs.hpp"

namespace tenon::runtime {
namespace {

/// The handler that this thread runs.
struct Invocation {
  tenon_call call;
  Answer* answer;
  bool finished = false;
};
thread_local Invocation* current_invocation = nullptr;

}  // namespace

Guest::Guest(FinishedCalls& finished)
    : Peer(Descriptor(slot::control), {}), finished_(finished), host_(guest_table()) {
  host_.context = this;
}

void Guest::run() {
  serve_on_thread(Descriptor(slot::channel));
  while (take_notice()) continue;
  ::_exit(0);
}

void Guest::on_break(std::string_view cause) {
  if (!cause.empty()) std::fputs(concat("the module ", cause, '\n').c_str(), stderr);
  ::_exit(1);
}

bool Guest::serve(const Packet& request, Answer& answer) {
  const tenon_sink out = answer.sink();
  if (request.op == Op::load) {
    request.name.empty() ? take_programs(request.json) : load(std::string(request.name), answer);
  } else if (request.op == Op::create) {
    instance_ = table_->create(&host_, detail::to_abi(request.json), &out);
  } else if (request.op == Op::invoke) {
    invoke(request, answer);
  } else if (request.op == Op::destroy) {
    destroy();
  } else {
    // The host waits for something else now, so an outcome that a callback gives is not kept back.
    Invocation* outer = std::exchange(current_invocation, nullptr);
    const bool served = serve_token(request, answer);
    current_invocation = outer;
    return served;
  }
  return true;
}

void Guest::load(const std::string& path, Answer& answer) {
  auto description =
      check_library_file(path)
          .and_then([&] { return load_library(path); })
          .and_then([&](const tenon_module* table) { return describe_library(*(table_ = table)); });
  if (!description) return detail::finish_sink(answer.sink(), fail(description.error()));
  answer.json = std::move(*description);
}

void Guest::take_programs(std::string_view text) {
  Json given = parse_json(text).value_or(Json());
  auto launch = decode<builds::Launch>(given).value_or(builds::Launch());
  table_ = given.contains("commands")
               ? &commands_table(std::move(given["commands"]), std::move(launch.programs))
               : &script_table(std::move(launch.command));
}

void Guest::invoke(const Packet& request, Answer& answer) {
  std::unique_lock lock(mutex_);
  open_[request.subject].cancelled = next_early_ > 0 && has(early_, request.subject);
  lock.unlock();

  Invocation invocation{request.subject, &answer};
  Invocation* outer = std::exchange(current_invocation, &invocation);
  const tenon_request handed = request.request();
  table_->invoke(instance_, request.subject, &handed);
  current_invocation = outer;
  lock.lock();
  std::erase(kept_, std::pair(request.subject, &answer));
}

void Guest::destroy() {
  // The notices of these cancellations may still be on their way.
  std::vector<std::stop_source> stops;
  std::unique_lock lock(mutex_);
  for (auto& [id, call] : open_) {
    call.cancelled = true;
    stops.push_back(call.stop);
  }
  lock.unlock();
  for (auto& stop : stops) stop.request_stop();
  lock.lock();
  notified_.wait(lock, [this] { return notifying_ == 0; });
  lock.unlock();
  if (table_->destroy != nullptr) table_->destroy(instance_);
  std::fflush(nullptr);
}

void Guest::request(const Packet& packet, Received& reply) {
  if (current_invocation != nullptr && current_invocation->finished)
    send_kept_outcome(current_invocation->call);
  ask(packet, reply);
  if ((reply.marks & mark::cancelled) == 0) return;
  // So that input which a cancellation cut short is never taken as whole.
  const std::scoped_lock lock(mutex_);
  if (const auto found = open_.find(packet.subject); found != open_.end()) found->second.cancelled = true;
}

void Guest::finish(tenon_call id, tenon_status status, const tenon_payload* outcome) {
  std::unique_lock lock(mutex_);
  auto ended = open_.extract(id);
  lock.unlock();
  if (!ended) return;
  ++finished_;
  ended.mapped().watch.reset();
  // Keeping it takes a copy, so one that is too large goes the other way, and becomes an error there.
  if (current_invocation != nullptr && current_invocation->call == id && Packet{}.carry(outcome).fits()) {
    const tenon_sink sink = current_invocation->answer->sink();
    sink.finish(sink.context, status, outcome);
    current_invocation->finished = true;
    lock.lock();
    kept_.emplace_back(id, current_invocation->answer);
    return;
  }
  Received reply;
  request(Packet{.op = Op::finish, .status = status, .subject = id}.carry(outcome), reply);
}

void Guest::send_kept_outcome(tenon_call id) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(kept_, id, &decltype(kept_)::value_type::first);
  if (found == kept_.end()) return;
  const Answer outcome = std::exchange(*found->second, {});
  kept_.erase(found);
  lock.unlock();
  Packet packet = outcome.packet();
  packet.op = Op::finish;
  packet.subject = id;
  Received reply;
  ask(packet, reply);
}

bool Guest::cancelled(tenon_call id) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(id);
  return found == open_.end() || found->second.cancelled;
}

void Guest::watch_cancellation(tenon_call id, void (*notify)(void*), void* context) {
  // Making a callback may run it and destroying one may wait for it, so neither happens under the lock.
  std::unique_ptr<Watch> watch;
  std::unique_lock lock(mutex_);
  auto found = open_.find(id);
  if (found == open_.end()) return;
  Open& call = found->second;
  if (!call.stop.stop_possible()) {
    call.stop = std::stop_source();
    if (call.cancelled) call.stop.request_stop();
  }
  const auto token = call.stop.get_token();
  lock.unlock();
  if (notify != nullptr) watch = std::make_unique<Watch>(token, [=] { notify(context); });
  lock.lock();
  if (found = open_.find(id); found != open_.end()) found->second.watch.swap(watch);
}

void Guest::on_notice(const Notice& notice) {
  // The module's callbacks may block, which this thread must not.
  const std::scoped_lock lock(mutex_);
  if (notice.kind == Notice::hurry) {
    if (!kept_.empty()) spawn([this, notice] { send_kept_outcome(notice.call); });
    return;
  }
  const auto found = open_.find(notice.call);
  if (found == open_.end()) {
    early_[next_early_++ % early_.size()] = notice.call;
    return;
  }
  found->second.cancelled = true;
  if (!found->second.stop.stop_possible()) return;
  ++notifying_;
  spawn([this, stop = found->second.stop]() mutable {
    stop.request_stop();
    const std::scoped_lock done(mutex_);
    --notifying_;
    notified_.notify_all();
  });
}

}  // namespace tenon::runtime
