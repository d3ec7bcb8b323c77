#include "broker.hpp"
#include "contributions.hpp"

TENON_MODULE(module) {
  module.state<tenon::network::Broker>();
  tenon::network::add_services(module);
  tenon::network::add_host_verbs(module);
  tenon::network::add_doctor_check(module);
}
