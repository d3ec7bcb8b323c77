#include "worker/proxy.hpp"

#include <thread>

#include "common/back_off.hpp"
#include "tenon/request.hpp"

namespace tenon::runtime {

const tenon_module& Proxy::table() {
  static constexpr tenon_module own{
      .size = sizeof(tenon_module),
      .invoke = [](void* self, tenon_call id,
                   const tenon_request* request) { static_cast<Proxy*>(self)->invoke(id, *request); },
      .destroy = [](void* self) { static_cast<Proxy*>(self)->destroy(); }};
  return own;
}

Result<Proxy::Started> Proxy::start(const Recipe& recipe) {
  TENON_CHECK(recipe.may_start());
  TENON_TRY(worker, Worker::start(recipe.plan, host_));
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(others_, [](const auto& other) { return other->wait_until_gone({}); });
    others_.push_back(worker);
    booting_ = worker;
    if (closing_) worker->stop();
  }
  auto answer = worker->load(recipe.plan).and_then(recipe.may_create).and_then([&] {
    return worker->create(recipe.setup);
  });
  if (const std::scoped_lock lock(mutex_); booting_ == worker) booting_.reset();
  if (answer) return Started{worker, std::move(*answer)};
  worker->stop();
  worker->wait_until_gone(std::chrono::seconds(5));
  return fail(answer.error());
}

Result<> Proxy::adopt(Recipe recipe, const std::function<Result<>(const std::string&)>& accept) {
  const std::scoped_lock one_at_a_time(starting_);
  if (closing_) return fail(Code::cancelled, "the host is shutting down");
  TENON_TRY(started, start(recipe));
  // No call for what the new build adds may reach the old one.
  std::unique_lock lock(mutex_);
  if (auto accepted = accept(started.answer); !accepted) {
    lock.unlock();
    started.worker->shut_down();
    started.worker->wait_until_gone(std::chrono::seconds(5));
    return accepted;
  }
  recipe_ = std::move(recipe);
  before_call_ = recipe_.before_call;
  failures_ = 0;
  restart_failed_ = false;
  if (const auto old = put_first(started.worker)) old->retire();
  return {};
}

std::shared_ptr<Worker> Proxy::put_first(const std::shared_ptr<Worker>& worker) {
  std::erase(others_, worker);
  if (current_) others_.push_back(current_);
  return std::exchange(current_, worker);
}

Result<> Proxy::restart(tenon_call id) {
  const std::scoped_lock one_at_a_time(starting_);
  if (current_->alive()) return {};
  const int failures = current_->has_served() && !restart_failed_ ? 1 : failures_ + 1;
  std::chrono::milliseconds wait{0};
  if (failures > 1) {
    wait = BackOff{.first_seconds = 0.1, .longest_seconds = 5}.after(failures - 1);
    const auto text = concat("it keeps failing, so it does not start again within ", wait.count(), " ms");
    host_->log(host_, TENON_LOG_WARNING, detail::to_abi(text));
  }
  while (std::chrono::steady_clock::now() < last_start_ + wait) {
    if (host_->cancelled(host_, id) != 0) {
      return fail(Code::unavailable,
                  concat("module '", recipe_.plan.name, "' keeps failing, and waits to start again"),
                  "Try again in a few seconds.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  failures_ = failures;
  auto started = start(recipe_);
  last_start_ = std::chrono::steady_clock::now();
  restart_failed_ = !started;
  if (!started) {
    return fail(started.error().code,
                concat("module '", recipe_.plan.name, "' cannot start again: ", started.error().message),
                started.error().hint);
  }
  const std::scoped_lock lock(mutex_);
  put_first(started->worker);
  return {};
}

std::shared_ptr<Worker> Proxy::worker_for(tenon_call id) {
  const std::scoped_lock lock(mutex_);
  // A transaction stays with the build that began it.
  for (const auto& other : others_) {
    if (other->alive() && other->has_handle_for(id)) return other;
  }
  return current_;
}

Result<> Proxy::announce(tenon_call id) {
  std::unique_lock lock(mutex_);
  const auto before_call = before_call_;
  lock.unlock();
  return before_call ? before_call(id) : Result<>();
}

void Proxy::invoke(tenon_call id, const tenon_request& request) {
  if (const auto announced = announce(id); !announced)
    return worker_for(id)->fail_call(id, announced.error());
  // Only a call that no worker has seen is tried again.
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    const auto worker = worker_for(id);
    if (worker->invoke(id, request)) return;
    if (tries == most_tries) return worker->fail_call(id, worker->cause_of_end());
    if (const auto restarted = restart(id); !restarted) return worker->fail_call(id, restarted.error());
  }
}

void Proxy::retire() {
  const std::scoped_lock lock(mutex_);
  if (current_) current_->retire();
}

void Proxy::destroy() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    if (booting_) booting_->stop(Error{Code::cancelled, "was stopped by the host's shutdown"});
  }
  const std::scoped_lock one_at_a_time(starting_);
  if (const std::scoped_lock lock(mutex_); current_) put_first(nullptr);
  for (const auto& worker : others_) worker->shut_down();
  for (const auto& worker : others_) worker->wait_until_gone(std::chrono::seconds(5));
}

}  // namespace tenon::runtime
