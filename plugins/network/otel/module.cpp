#include "listener.hpp"

TENON_MODULE(module) {
  tenon::otel::add_listener(module);
}
