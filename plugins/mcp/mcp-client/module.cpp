#include "contributions.hpp"
#include "servers.hpp"
#include "tenon/contracts/host.hpp"

TENON_MODULE(module) {
  module.init([](tenon::Instance& instance) {
    return tenon::mcp::known_servers(instance).map(
        [&](const auto& entries) { instance.emplace<tenon::mcp::Servers>(instance, entries); });
  });
  module.contribute(std::string(tenon::host::retirement_kind), "servers",
                    [](const tenon::Nothing&, tenon::Call& call) -> tenon::Result<> {
                      call.state<tenon::mcp::Servers>().stop();
                      return {};
                    });
  tenon::mcp::add_allow_verb(module);
  tenon::mcp::add_mounts(module);
  tenon::mcp::add_trials(module);
  tenon::mcp::add_call_verb(module);
  tenon::mcp::add_doctor_check(module);
}
