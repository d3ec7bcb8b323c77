#include "tool.hpp"

TENON_MODULE(module) {
  tenon::json_query::add_tool(module);
}
