#include "routes.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::api::add_catalog_route(module);
  tenon::api::add_openapi_route(module);
  tenon::api::add_dispatch_routes(module);
  tenon::api::add_question_route(module);
  tenon::api::add_run_routes(module);
  tenon::api::add_events_route(module);
  tenon::api::add_changes_route(module);
}
