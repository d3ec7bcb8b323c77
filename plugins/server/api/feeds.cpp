#include "feeds.hpp"

#include "tenon/contracts/server.hpp"

namespace tenon::api {
namespace {

/// A run of another process shows only in the journal.
constexpr std::chrono::milliseconds round_time{250};

}  // namespace

std::uint64_t seq_of(const Json& event) {
  return member(event, "seq").is_number_unsigned() ? event["seq"].get<std::uint64_t>() : 0;
}

std::string run_event_text(const Json& event) {
  return server::event_text(event, {}, seq_of(event) == 0 ? "" : concat(seq_of(event)));
}

bool goes_on(agent::Status status) {
  // Another process may be about to take an interrupted one over.
  return has(std::array{agent::Status::running, agent::Status::parked, agent::Status::interrupted}, status);
}

void Follower::offer(std::uint64_t seq, std::string_view text) {
  if (seq != 0 && seq != seen + 1) return;
  server::send(*call, text);
  seen = std::max(seen, seq);
}

void Feeds::follow(const std::string& run, Follower follower) {
  const std::scoped_lock lock(mutex_);
  if (runs_.empty()) changed_.notify_one();
  runs_[run].push_back(std::move(follower));
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { tend(stop); });
}

void Feeds::publish(const Json& event) {
  const std::scoped_lock lock(mutex_);
  const auto found = runs_.find(text_of(event, "runId"));
  if (found == runs_.end()) return;
  const std::string text = run_event_text(event);
  for (Follower& follower : found->second) follower.offer(seq_of(event), text);
  hurry_ = hurry_ || text_of(event, "type") == "runFinished";
  if (hurry_) changed_.notify_one();
}

void Feeds::tend(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !runs_.empty(); })) {
    changed_.wait_for(lock, stop, round_time, [this] { return std::exchange(hurry_, false); });
    if (stop.stop_requested()) return;
    std::vector<std::string> followed;
    followed.reserve(runs_.size());
    for (const auto& [run, followers] : runs_) followed.push_back(run);
    lock.unlock();
    for (const auto& run : followed) catch_up(run);
    lock.lock();
  }
}

void Feeds::catch_up(const std::string& run) {
  std::unique_lock lock(mutex_);
  // Only this thread takes followers away, and those who join from here on wait for the next round.
  std::vector<Follower>& followers = runs_.at(run);
  const auto present = static_cast<std::ptrdiff_t>(followers.size());
  const auto after = std::ranges::min_element(followers, {}, &Follower::seen)->seen;
  lock.unlock();

  Request reading{.kind = "service",
                  .name = std::string(agent::read_service.name),
                  .input = encode(agent::Reading{run, after})};
  reading.on_event = [this](const Json& event, std::string_view /*bytes*/) { publish(event); };
  const auto summary = instance_.call(std::move(reading)).and_then([](Reply it) {
    return decode<agent::Summary>(std::move(it.json));
  });
  const bool over = summary ? !goes_on(summary->status)
                            : !has(std::array{Code::db_busy, Code::unavailable}, summary.error().code);

  lock.lock();
  const auto end = followers.begin() + present;
  const auto leaving = std::partition(followers.begin(), end,
                                      [&](const Follower& it) { return !over && !it.call->cancelled(); });
  const std::vector<Follower> left(std::make_move_iterator(leaving), std::make_move_iterator(end));
  followers.erase(leaving, end);
  if (followers.empty()) runs_.erase(run);
  lock.unlock();
  for (const Follower& follower : left) follower.call->finish(summary ? Result<>() : fail(summary.error()));
}

}  // namespace tenon::api
