#include "approved_hosts.hpp"
#include "contributions.hpp"

TENON_MODULE(module) {
  module.state<tenon::fetching::ApprovedHosts>();
  tenon::fetching::add_tool(module);
  tenon::fetching::add_url_rule(module);
  tenon::fetching::add_doctor_check(module);
}
