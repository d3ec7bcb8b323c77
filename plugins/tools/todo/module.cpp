#include "tool.hpp"

TENON_MODULE(module) {
  tenon::todo::add_tool(module);
}
