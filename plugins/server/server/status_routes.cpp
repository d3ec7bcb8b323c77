#include "common/health.hpp"
#include "contributions.hpp"
#include "metrics.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::server {
namespace {

/// Anyone may ask, so asking often costs no more than asking once, and gives no cause away.
class Health {
 public:
  /// The names of the checks that fail. While one caller asks the modules, the others get the last answer.
  std::vector<std::string> failing(const Instance& own) {
    std::unique_lock lock(mutex_);
    if (std::chrono::steady_clock::now() < due_) return failing_;
    due_ = std::chrono::steady_clock::time_point::max();
    const auto before = failing_;
    lock.unlock();
    std::vector<std::string> found;
    for (const Json& check :
         own.use(host::contributions, {std::string(health_kind)}).value_or(std::vector<Json>())) {
      const std::string name(text_of(check, "name"));
      const auto passed =
          own.call<void>(health_kind, name, Nothing{},
                         {.module = std::string(text_of(check, "module")), .timeout_ms = 2000});
      if (passed) continue;
      if (!has(before, name))
        own.log_warning("the health check '", name, "' fails: ", passed.error().message);
      found.push_back(name);
    }
    lock.lock();
    due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    return failing_ = std::move(found);
  }

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point due_;
  std::vector<std::string> failing_;
};

Result<Reply> tell_health(const Request& /*request*/, Call& call) {
  const auto failing = call.state<Health>().failing(call.instance());
  return failing.empty() ? json_reply({{"status", "ok"}})
                         : json_reply({{"status", "unavailable"}, {"failing", failing}}, 503);
}

}  // namespace

void add_status_routes(Module& module) {
  module.state<Health>();
  route(module, "GET /health",
        {.description = "Whether the server and its database answer", .open = true, .brief = true},
        tell_health);
  route(module, "GET /metrics", {.description = "Metrics, in Prometheus's text format", .brief = true},
        [](const Request&, Call& call) -> Result<Reply> {
          return reply({200, {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}}},
                       call.state<Metrics>().text());
        });
}

}  // namespace tenon::server
