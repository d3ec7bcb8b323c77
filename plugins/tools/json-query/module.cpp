#include "tool.hpp"

TENON_MODULE(module) {
  tenon::json_query::add_tool(module);
  tenon::json_query::add_doctor_check(module);
}
