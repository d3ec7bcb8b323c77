#include "tool.hpp"

TENON_MODULE(module) {
  tenon::ask_user::add_tool(module);
}
