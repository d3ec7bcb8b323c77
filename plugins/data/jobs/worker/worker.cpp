#include "worker/worker.hpp"

#include <thread>

#include "worker/attempt.hpp"
#include "worker/schedules.hpp"

namespace tenon::jobs {
namespace {

using namespace std::chrono_literals;

constexpr double seconds_ahead = 0.1;
constexpr double most_ahead = 500;
/// Jobs that were claimed ahead go back to the other workers once none has started for this long.
constexpr auto longest_stall = 250ms;
constexpr std::size_t most_settled_at_once = 500;
constexpr auto settling_pause = 5ms;

}  // namespace

Worker::Worker(Call& call, Queue queue, const Settings& settings, Declarations jobs, bool until_idle)
    : call_(call),
      queue_(queue),
      settings_(settings),
      jobs_(std::move(jobs)),
      until_idle_(until_idle),
      names_(job_names(jobs_)) {}

Result<> Worker::run(Handle subscription) {
  const auto watch = call_.on_cancel([this] {
    const Lock lock(mutex_);
    stopping_ = true;
    for_claimer_.notify_one();
  });
  // They end in reverse, so that leases are kept and cancellations heard to the last.
  const std::jthread listener([&](const std::stop_token& stop) { hear_notices(stop, subscription); });
  const std::jthread renewer([this](const std::stop_token& stop) { renew_leases(stop); });
  const std::jthread settler([this](const std::stop_token& stop) { settle_jobs(stop); });
  std::vector<std::jthread> runners(settings_.concurrency);
  for (auto& runner : runners) runner = std::jthread([this](const std::stop_token& stop) { run_jobs(stop); });
  auto claimed = claim_jobs();
  drain();
  return claimed;
}

std::vector<Ticket> Worker::tickets() const {
  std::vector<Ticket> all;
  all.reserve(held_.size());
  for (const Held& held : held_) all.push_back(held.job.ticket);
  return all;
}

void Worker::note(const Result<>& outcome) {
  const std::scoped_lock lock(noting_);
  if (outcome && std::exchange(trouble_, std::nullopt)) {
    call_.emit({{"type", "recovered"}, {"message", "The queue can be reached again."}});
  } else if (!outcome && (!trouble_ || trouble_->code != outcome.error().code)) {
    trouble_ = outcome.error();
    call_.emit({{"type", "trouble"},
                {"error", error_to_json(*trouble_)},
                {"message", concat(trouble_->message, ". The worker keeps trying.")}});
  }
}

std::size_t Worker::room() const {
  const auto concurrency = static_cast<double>(settings_.concurrency);
  const auto ahead =
      static_cast<std::size_t>(usual_seconds_ && *usual_seconds_ < seconds_ahead
                                   ? std::min(most_ahead, concurrency * seconds_ahead / *usual_seconds_)
                                   : 0);
  const std::size_t taken = running_ + unstarted_.size();
  const std::size_t wanted = settings_.concurrency + ahead;
  // A claim waits until it is worth its commit, and until the settling has kept up.
  if (taken >= wanted || unstarted_.size() > ahead / 2 || unsettled_.size() > 2 * most_settled_at_once)
    return 0;
  return wanted - taken;
}

Result<> Worker::claim_some(Lock& lock, std::size_t count) {
  may_find_work_ = false;
  const auto began = Clock::now();
  lock.unlock();
  auto claimed = queue_.claim(names_, count);
  lock.lock();
  TENON_CHECK(claimed);
  may_find_work_ = may_find_work_ || claimed->size() == count;
  if (unstarted_.empty()) last_start_ = Clock::now();
  for (Claimed& job : *claimed) unstarted_.push_back(held_.insert(held_.end(), {std::move(job), began}));
  if (claimed->empty()) return {};
  for_runners_.notify_all();
  announcer_.note_change();
  return {};
}

Result<> Worker::tend(Lock& lock) {
  const auto own = tickets();
  lock.unlock();
  auto more = queue_.tend(own);
  if (more) more = fire_schedules(call_, queue_, jobs_, names_).map([&](bool left) { return left || *more; });
  lock.lock();
  may_find_work_ = true;
  TENON_CHECK(more);
  if (*more) next_tending_ = Clock::now();
  return {};
}

void Worker::give_back() {
  for (const Place place : std::exchange(unstarted_, {}))
    end(place, Settlement{place->job.ticket, Settlement::Kind::unstarted});
  usual_seconds_.reset();
}

Result<> Worker::claim_jobs() {
  Lock lock(mutex_);
  // Nothing was held during the last tending and the claim after it, and that found nothing.
  bool idle = false;
  while (!stopping_) {
    const auto now = Clock::now();
    const bool resting = until_idle_ && held_.empty() && !may_find_work_;
    if (resting && idle && now < next_tending_) break;
    if (!unstarted_.empty() && now - last_start_ >= longest_stall) give_back();
    Result<> outcome;
    if (now >= next_tending_ || resting) {
      next_tending_ = now + lasting(settings_.poll_seconds);
      idle = held_.empty();
      outcome = tend(lock);
    } else if (const std::size_t count = may_find_work_ ? room() : 0) {
      outcome = claim_some(lock, count);
      idle = idle && held_.empty();
    } else {
      for_claimer_.wait_until(
          lock, unstarted_.empty() ? next_tending_ : std::min(next_tending_, last_start_ + longest_stall));
      continue;
    }
    if (until_idle_ && !outcome && outcome.error().code != Code::db_busy) return outcome;
    idle = idle && outcome;
    lock.unlock();
    note(outcome);
    lock.lock();
  }
  return {};
}

void Worker::drain() {
  Lock lock(mutex_);
  give_back();
  if (for_claimer_.wait_for(lock, lasting(settings_.drain_seconds), [&] { return held_.empty(); })) return;
  std::vector<tenon_call> calls;
  for (Held& held : held_) {
    held.interrupted = true;
    if (held.running != 0) calls.push_back(held.running);
  }
  lock.unlock();
  for (const tenon_call running : calls) call_.cancel(running);
}

void Worker::run_jobs(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (for_runners_.wait(lock, stop, [&] { return !unstarted_.empty(); })) {
    const auto place = unstarted_.front();
    unstarted_.pop_front();
    if (place->revoked) {
      end(place, Settlement{place->job.ticket, Settlement::Kind::unstarted});
      continue;
    }
    ++running_;
    const auto began = last_start_ = Clock::now();
    lock.unlock();
    auto settlement = run_one(*place);
    const double seconds = std::max(1e-6, std::chrono::duration<double>(Clock::now() - began).count());
    lock.lock();
    usual_seconds_ = usual_seconds_.value_or(seconds) * 0.9 + seconds * 0.1;
    --running_;
    place->running = 0;
    end(place, std::move(settlement));
  }
}

std::optional<Settlement> Worker::run_one(Held& held) {
  const Claimed& job = held.job;
  const Declared& declared = *jobs_.at(job.name);
  const auto remember = [&](tenon_call started) {
    Lock lock(mutex_);
    held.running = started;
    const bool late = held.revoked || held.interrupted;
    lock.unlock();
    if (late) call_.cancel(started);
  };
  auto outcome = run_attempt(call_, queue_, declared, job, remember);
  if (outcome) return std::move(*outcome);

  Settlement settlement = after_failure(job, declared.policy, outcome.error());
  if (const Lock lock(mutex_); held.interrupted || held.revoked)
    settlement = {job.ticket, Settlement::Kind::interrupted,
                  held.revoked ? "its lease was lost" : "its worker was stopped"};
  const bool dead = settlement.kind == Settlement::Kind::dead;
  call_.emit({{"type", dead ? "jobDead" : "jobFailed"},
              {"id", job.ticket.id},
              {"name", job.name},
              {"attempt", job.attempt},
              {"error", error_to_json(outcome.error())},
              {"message", concat("Job ", job.ticket.id, " (", job.name,
                                 dead ? ") is a dead letter after attempt " : ") ended attempt ", job.attempt,
                                 ": ", *settlement.text)}});
  return settlement;
}

void Worker::end(Place place, std::optional<Settlement> settlement) {
  if (settlement) {
    unsettled_.emplace_back(place, std::move(*settlement));
    if (unsettled_.size() == 1) for_settler_.notify_one();
  } else {
    held_.erase(place);
    announcer_.note_change();
  }
  if (held_.empty() || (may_find_work_ && room() > 0)) for_claimer_.notify_one();
}

void Worker::settle_jobs(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (for_settler_.wait(lock, stop, [&] { return !unsettled_.empty(); })) {
    if (!unstarted_.empty()) for_settler_.wait_for(lock, stop, settling_pause, [] { return false; });
    const auto count = std::min(unsettled_.size(), most_settled_at_once);
    std::vector<Settlement> settlements;
    for (const auto& [place, settlement] : std::span(unsettled_).first(count))
      settlements.push_back(settlement);
    lock.unlock();
    const auto settled = queue_.settle(settlements);
    note(settled);
    lock.lock();
    if (!settled) {
      // Their leases will run out, and they will run again.
      if (stop.stop_requested()) return;
      for_settler_.wait_for(lock, stop, 250ms, [] { return false; });
      continue;
    }
    announcer_.note_change();
    for (const auto& [place, settlement] : std::span(unsettled_).first(count)) held_.erase(place);
    unsettled_.erase(unsettled_.begin(), unsettled_.begin() + static_cast<std::ptrdiff_t>(count));
    for_claimer_.notify_one();
  }
}

void Worker::renew_leases(const std::stop_token& stop) {
  const auto lease = lasting(settings_.lease_seconds);
  Lock lock(mutex_);
  for (auto pause = lease / 3; !stop.stop_requested();) {
    for_renewer_.wait_for(lock, stop, pause, [&] { return must_renew_; });
    must_renew_ = false;
    if (held_.empty() || stop.stop_requested()) continue;
    auto asked = tickets();
    const auto began = Clock::now();
    lock.unlock();
    std::ranges::sort(asked);
    const auto kept = queue_.renew(asked);
    lock.lock();
    pause = kept ? lease / 3 : lease / 30;
    std::vector<tenon_call> calls;
    for (Held& held : held_) {
      if (kept && kept->contains(held.job.ticket)) {
        held.renewed = began;
      } else if (kept ? std::ranges::binary_search(asked, held.job.ticket)
                      : kept.error().code == Code::unavailable && Clock::now() - held.renewed > lease) {
        // Cut off from the database, it must take it that another worker has the job by now.
        held.revoked = true;
        if (held.running != 0) calls.push_back(held.running);
      }
    }
    lock.unlock();
    for (const tenon_call running : calls) call_.cancel(running);
    lock.lock();
  }
}

void Worker::hear_notices(const std::stop_token& stop, Handle subscription) {
  while (!stop.stop_requested()) {
    std::optional<std::stop_callback<std::function<void()>>> interrupt;
    Request request{.kind = "service",
                    .name = std::string(db::wait.name),
                    .input = encode(db::Waiting{subscription, 60'000})};
    request.on_start = [&](tenon_call started) {
      interrupt.emplace(stop, [this, started] { call_.cancel(started); });
    };
    const auto heard = call_.call(std::move(request)).and_then([](Reply reply) {
      return decode<db::Heard>(std::move(reply.json));
    });
    // Polling finds the same jobs, only later.
    if (!heard) return;
    const Lock lock(mutex_);
    may_find_work_ = true;
    must_renew_ = must_renew_ || heard->missed || has(heard->payloads, cancel_notice().payload);
    for_claimer_.notify_one();
    if (must_renew_) for_renewer_.notify_one();
  }
}

}  // namespace tenon::jobs
