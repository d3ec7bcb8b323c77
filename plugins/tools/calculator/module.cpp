#include "tool.hpp"

TENON_MODULE(module) {
  tenon::calculator::add_tool(module);
}
