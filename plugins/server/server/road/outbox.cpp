#include "road/outbox.hpp"

namespace tenon::server {
namespace {

constexpr std::size_t patient_backlog = std::size_t{256} << 10;
constexpr std::size_t subscription_backlog = std::size_t{4} << 20;

}  // namespace

Answer refusal(const Error& error, std::optional<int> status, Texts headers) {
  headers.emplace("content-type", "application/json");
  if (error.code == Code::unauthorized) headers.emplace("www-authenticate", "Bearer");
  if (error.code == Code::db_busy) headers.emplace("retry-after", "1");
  return {{status.value_or(status_of(error.code)), std::move(headers)},
          dump({{"error", error_to_json(error)}})};
}

void Outbox::advance(Progress progress) {
  waiting_.progress = progress;
  if (wake_ && !std::exchange(woken_, true)) wake_();
}

void Outbox::admit() {
  const std::scoped_lock lock(mutex_);
  if (!has_begun()) advance(Progress::admitted);
}

void Outbox::answer(Answer answer) {
  const std::scoped_lock lock(mutex_);
  if (has_begun()) return;
  waiting_.head = std::move(answer.head);
  waiting_.bytes = std::move(answer.body);
  advance(Progress::whole);
}

void Outbox::begin(Response head) {
  const std::scoped_lock lock(mutex_);
  if (has_begun()) return;
  subscription_ = head.subscription;
  waiting_.head = std::move(head);
  advance(Progress::streaming);
}

void Outbox::write(std::string_view bytes, bool by_handler) {
  std::unique_lock lock(mutex_);
  const auto flows = [this] { return waiting_.progress == Progress::streaming; };
  const bool patient = by_handler || !subscription_;
  if (patient) taken_.wait(lock, [&] { return !flows() || waiting_.bytes.size() < patient_backlog; });
  if (!flows()) return;
  if (!patient && waiting_.bytes.size() >= subscription_backlog) return advance(Progress::broken);
  waiting_.bytes += bytes;
  advance(Progress::streaming);
}

bool Outbox::end(bool whole) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.progress == Progress::streaming) advance(whole ? Progress::ended : Progress::broken);
  return has_begun();
}

Delivery Outbox::take() {
  const std::scoped_lock lock(mutex_);
  woken_ = false;
  taken_.notify_all();
  const Progress progress = waiting_.progress;
  return std::exchange(waiting_, {progress == Progress::admitted ? Progress::waiting : progress});
}

void Outbox::close() {
  const std::scoped_lock lock(mutex_);
  wake_ = nullptr;
  waiting_ = {Progress::broken};
  taken_.notify_all();
}

}  // namespace tenon::server
