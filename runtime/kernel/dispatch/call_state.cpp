#include "kernel/dispatch/call_state.hpp"

#include "kernel/boot/sized.hpp"

namespace tenon::runtime {

Outlet::Outlet(const tenon_sink& sink, const tenon_source* source) {
  copy_sized(sink_, sink);
  if (source != nullptr) copy_sized(source_, *source);
}

void Outlet::announce(tenon_call id) const {
  if (sink_.started != nullptr) sink_.started(sink_.context, id);
}

bool Outlet::enter() {
  const std::scoped_lock lock(mutex_);
  if (!ended_) ++users_;
  return !ended_;
}

void Outlet::leave() {
  std::unique_lock lock(mutex_);
  if (--users_ > 0 || !ended_) return;
  lock.unlock();
  hand_over(kept_status_, {detail::to_abi(kept_json_), detail::to_abi(kept_bytes_)});
}

void Outlet::emit(const tenon_payload& event) {
  if (sink_.event == nullptr || !enter()) return;
  {
    const std::scoped_lock one_at_a_time(emitting_);
    sink_.event(sink_.context, &event);
  }
  leave();
}

bool Outlet::ask(const tenon_payload& question, const tenon_sink& reply) {
  if (sink_.answer == nullptr || !enter()) return false;
  const bool answered = sink_.answer(sink_.context, &question, &reply) != 0;
  leave();
  return answered;
}

std::int64_t Outlet::read(char* buffer, std::size_t capacity) {
  if (source_.read == nullptr || capacity == 0 || input_closed_ || !enter()) return 0;
  const auto count = source_.read(source_.context, buffer, capacity);
  leave();
  return count;
}

void Outlet::close_input() {
  if (source_.close == nullptr || !enter()) return;
  if (!input_closed_.exchange(true)) source_.close(source_.context);
  leave();
}

void Outlet::deliver(tenon_status status, const tenon_payload& outcome) {
  close_input();
  std::unique_lock lock(mutex_);
  ended_ = true;
  if (users_ > 0) {
    try {
      kept_status_ = status;
      kept_json_ = detail::from_abi(outcome.json);
      kept_bytes_ = detail::from_abi(outcome.bytes);
    } catch (...) {
      kept_status_ = TENON_ERROR;
      kept_json_ = dump(error_to_json(current_error()));
    }
    return;
  }
  lock.unlock();
  hand_over(status, outcome);
}

void Outlet::hand_over(tenon_status status, const tenon_payload& outcome) {
  if (sink_.finish != nullptr) sink_.finish(sink_.context, status, &outcome);
  const std::scoped_lock lock(mutex_);
  done_ = true;
  handed_over_.notify_all();
}

bool Outlet::wait(Clock::time_point until) {
  std::unique_lock lock(mutex_);
  if (until != Clock::time_point::max())
    return handed_over_.wait_until(lock, until, [this] { return done_; });
  handed_over_.wait(lock, [this] { return done_; });
  return true;
}

Error CallState::why_stopped() const {
  if (late()) return {Code::timeout, concat(label(), " ran out of time"), "Allow it more time."};
  return {Code::cancelled, concat(label(), " was cancelled")};
}

bool CallState::is_within(const CallState* other) const {
  const CallState* step = this;
  while (step != nullptr && step != other) step = step->parent.get();
  return step != nullptr;
}

}  // namespace tenon::runtime
