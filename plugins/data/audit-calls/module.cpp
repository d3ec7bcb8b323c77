#include "hook.hpp"

TENON_MODULE(module) {
  tenon::audit::add_hook(module);
}
