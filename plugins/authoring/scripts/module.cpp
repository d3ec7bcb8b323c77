#include "environments.hpp"
#include "scripts.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  using namespace tenon;
  module.state<scripts::Environments>();
  module.contribute(std::string(builds::runner_kind), "scripts", scripts::prepare);
  module.service(builds::prepare, scripts::prepare);
  module.service(builds::complete, scripts::complete);
}
