#include "tool.hpp"

TENON_MODULE(module) {
  tenon::datetime::add_tool(module);
}
