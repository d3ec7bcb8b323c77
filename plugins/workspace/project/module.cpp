#include "profile.hpp"

TENON_MODULE(module) {
  tenon::project::add_profile(module);
}
