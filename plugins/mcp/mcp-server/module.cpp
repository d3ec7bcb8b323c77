#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::mcp::add_serve_verb(module);
  tenon::mcp::add_config_verb(module);
  tenon::mcp::add_routes(module);
}
