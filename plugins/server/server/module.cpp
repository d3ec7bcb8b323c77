#include "contributions.hpp"
#include "metrics.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  module.state<tenon::server::Metrics>();
  tenon::server::add_listen_service(module);
  tenon::server::add_serve_verb(module);
  tenon::server::add_status_routes(module);
}
