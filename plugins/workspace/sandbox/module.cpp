#include "contributions.hpp"
#include "departures.hpp"
#include "settings.hpp"

TENON_MODULE(module) {
  using namespace tenon::sandbox;
  module.init([](tenon::Instance& instance) -> tenon::Result<> {
    TENON_TRY(settings, instance.settings<Settings>("sandbox"));
    instance.emplace<Settings>(std::move(settings));
    return {};
  });
  module.state<Departures>();
  add_open_verb(module);
  add_url_rule(module);
  add_sh_verb(module);
  add_shell_tool(module);
  add_processes_verb(module);
  add_run_service(module);
  add_apart_service(module);
  add_code_backend(module);
  add_doctor_check(module);
}
