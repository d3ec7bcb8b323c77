#include "contributions.hpp"
#include "servers.hpp"

TENON_MODULE(module) {
  module.state<tenon::mcp::Servers>();
  tenon::mcp::add_mounts(module);
  tenon::mcp::add_call_verb(module);
}
