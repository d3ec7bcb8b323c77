#include "connections.hpp"
#include "request_service.hpp"
#include "smtp_service.hpp"

TENON_MODULE(module) {
  module.state<tenon::http::Connections>();
  module.init([](tenon::Instance& /*instance*/) { return tenon::http::start_libcurl(); });
  tenon::http::add_request_service(module);
  tenon::http::add_smtp_service(module);
}
