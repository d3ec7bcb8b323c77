#include "route.hpp"

TENON_MODULE(module) {
  tenon::github::add_route(module);
}
