#include "tool.hpp"

TENON_MODULE(module) {
  tenon::comparing::add_tool(module);
}
