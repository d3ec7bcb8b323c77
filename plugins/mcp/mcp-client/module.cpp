#include "contributions.hpp"
#include "servers.hpp"

TENON_MODULE(module) {
  module.init([](tenon::Instance& instance) {
    return tenon::mcp::known_servers(instance).map([&](const auto& entries) { instance.emplace<tenon::mcp::Servers>(instance, entries); });
  });
  tenon::mcp::add_allow_verb(module);
  tenon::mcp::add_mounts(module);
  tenon::mcp::add_call_verb(module);
}
