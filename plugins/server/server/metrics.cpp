#include "metrics.hpp"

namespace tenon::server {
namespace {

std::string metric_heading(std::string_view name, std::string_view type, std::string_view help) {
  return concat("# HELP ", name, ' ', help, "\n# TYPE ", name, ' ', type, '\n');
}

}  // namespace

void Metrics::count(const std::string& route, int status, Clock::duration until_head) {
  const double seconds = std::chrono::duration<double>(until_head).count();
  const std::scoped_lock lock(mutex_);
  Tally& tally = routes_[route];
  ++tally.by_status[status];
  tally.seconds += seconds;
  for (std::size_t i = 0; i < bounds.size(); ++i) tally.within[i] += seconds <= bounds[i].seconds ? 1 : 0;
}

std::string Metrics::text() const {
  constexpr std::string_view total = "tenon_http_requests_total";
  constexpr std::string_view duration = "tenon_http_response_seconds";
  std::string totals = metric_heading(total, "counter", "Responses, by route and status.");
  std::string durations = metric_heading(duration, "histogram", "From a request's head to its response's.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [route, tally] : routes_) {
    // The router takes no name with a quote, a backslash or a line break.
    const auto label = concat("{route=\"", route, '"');
    for (const auto& [status, number] : tally.by_status)
      totals += concat(total, label, ",status=\"", status, "\"} ", number, '\n');
    for (std::size_t i = 0; i < bounds.size(); ++i)
      durations +=
          concat(duration, "_bucket", label, ",le=\"", bounds[i].label, "\"} ", tally.within[i], '\n');
    durations += concat(duration, "_sum", label, "} ", dump(tally.seconds), '\n', duration, "_count", label,
                        "} ", tally.within.back(), '\n');
  }
  return concat(metric_heading("tenon_http_connections", "gauge", "Open connections."),
                "tenon_http_connections ", connections.load(), '\n',
                metric_heading("tenon_http_streams", "gauge", "Open streamed responses."),
                "tenon_http_streams ", streams.load(), '\n', totals, durations);
}

}  // namespace tenon::server
