#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::search::add_tool(module);
  tenon::search::add_searxng(module);
  tenon::search::add_brave(module);
}
