#include "contributions.hpp"
#include "metrics.hpp"

namespace tenon::server {

void add_status_routes(Module& module) {
  route(module, "GET /health", {.description = "Whether the server answers", .open = true, .brief = true},
        [](const Request&, Call&) -> Result<Reply> { return json_reply({{"status", "ok"}}); });
  route(module, "GET /metrics", {.description = "Metrics, in Prometheus's text format", .brief = true},
        [](const Request&, Call& call) -> Result<Reply> {
          return reply({200, {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}}},
                       call.state<Metrics>().text());
        });
}

}  // namespace tenon::server
