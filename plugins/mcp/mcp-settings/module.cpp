#include "verbs.hpp"

TENON_MODULE(module) {
  tenon::mcp::add_change_verbs(module);
  tenon::mcp::add_list_verb(module);
}
