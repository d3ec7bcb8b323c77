#include "connections.hpp"
#include "request_service.hpp"

TENON_MODULE(module) {
  module.state<tenon::http::Connections>();
  tenon::http::add_request_service(module);
}
