#include "exporter.hpp"

#include <charconv>

#include "common/back_off.hpp"
#include "protobuf.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::otel {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t batch_spans = 128;
constexpr std::size_t most_queued_spans = 8192;
constexpr auto batch_delay = 2s;
constexpr auto longest_flush = 2s;
constexpr int most_tries = 4;
constexpr const char* too_slow = "the collector did not take them in time";

}  // namespace

Exporter::Exporter(Link link, const Configuration& configuration)
    : link_(link), configuration_(configuration), thread_([this] { work(); }) {}

Exporter::~Exporter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    if (!queue_.empty()) report_loss(too_slow);
  }
  changed_.notify_all();
  link_.cancel(request_);
}

void Exporter::add(std::vector<Span> spans) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() >= most_queued_spans) return report_loss(too_slow);
  std::ranges::move(spans, std::back_inserter(queue_));
  urgent_ |= queue_.size() >= batch_spans;
  if (urgent_) changed_.notify_all();
}

void Exporter::flush() {
  std::unique_lock lock(mutex_);
  urgent_ = true;
  changed_.notify_all();
  if (!changed_.wait_for(lock, longest_flush, [&] { return out_of_reach_ || (queue_.empty() && !sending_); }))
    out_of_reach_ = true;
}

void Exporter::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_for(lock, batch_delay, [&] { return urgent_ || closing_; });
    if (closing_) return;
    const auto end = queue_.begin() + static_cast<std::ptrdiff_t>(std::min(queue_.size(), batch_spans));
    const std::vector<Span> batch(std::make_move_iterator(queue_.begin()), std::make_move_iterator(end));
    queue_.erase(queue_.begin(), end);
    urgent_ = !queue_.empty();
    sending_ = true;
    lock.unlock();
    if (!batch.empty()) deliver(batch);
    lock.lock();
    sending_ = false;
    changed_.notify_all();
  }
}

std::optional<Exporter::Fault> Exporter::post(std::string_view body) {
  const http::Request wanted{.method = "POST",
                             .url = configuration_.url,
                             .headers = configuration_.headers,
                             .max_bytes = 1 << 20,
                             .max_redirects = 0,
                             .timeout_ms = configuration_.timeout_ms};
  Request request{.kind = "service",
                  .name = std::string(http::request_service.name),
                  .input = encode(wanted),
                  .bytes = body};
  request.on_start = [&](tenon_call started) {
    request_ = started;
    if (closing_) link_.cancel(started);
  };
  auto reply = link_.call(std::move(request));
  const auto head = reply.and_then([](const Reply& it) { return decode<http::Head>(it.json); });
  if (!head && head.error().code == Code::cancelled) return Fault{too_slow};
  if (!head)
    return Fault{head.error().message, has(std::array{Code::unavailable, Code::timeout}, head.error().code)};
  if (head->ok()) {
    const Json partial = member(configuration_.is_protobuf ? response_from_protobuf(reply->bytes)
                                                           : parse_json(reply->bytes).value_or(Json()),
                                "partialSuccess");
    if (has(std::array{Json(), Json(0), Json("0")}, member(partial, "rejectedSpans"))) return std::nullopt;
    return Fault{concat("the collector rejected some: ",
                        printable(utf8_prefix(text_of(partial, "errorMessage"), 200))),
                 false, true};
  }
  const auto wait = head->header("retry-after");
  std::uint16_t seconds = 0;
  std::from_chars(wait.data(), wait.data() + wait.size(), seconds);
  return Fault{concat("the collector answered with status ", head->status),
               has(std::array{429, 502, 503, 504}, head->status), true, std::chrono::seconds(seconds)};
}

void Exporter::deliver(const std::vector<Span>& batch) {
  const Json request = export_request(configuration_.resource, batch);
  const std::string body = configuration_.is_protobuf ? as_protobuf(request) : dump(request);
  constexpr BackOff back_off{.first_seconds = 0.5, .longest_seconds = 60};
  for (int tries = 1;; ++tries) {
    const auto fault = post(body);
    std::unique_lock lock(mutex_);
    out_of_reach_ = fault && !fault->answered;
    changed_.notify_all();
    if (!fault) return;
    const auto wait = std::clamp<std::chrono::milliseconds>(fault->retry_after, back_off.after(tries), 60s);
    if (!fault->may_pass || tries == most_tries ||
        changed_.wait_for(lock, wait, [&] { return closing_.load(); }))
      return report_loss(fault->message);
  }
}

void Exporter::report_loss(std::string_view cause) {
  if (!warned_.exchange(true)) link_.log_warning("traces are lost: ", cause);
}

}  // namespace tenon::otel
