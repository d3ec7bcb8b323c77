#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::memory::add_services(module);
  tenon::memory::add_tool(module);
  tenon::memory::add_verbs(module);
}
