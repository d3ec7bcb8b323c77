#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::fetching::add_tool(module);
  tenon::fetching::add_rules(module);
}
