#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::code::add_tool(module);
  tenon::code::add_containers(module);
  tenon::code::add_hosting(module);
}
