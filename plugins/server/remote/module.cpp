#include "mirror.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  module.dynamic(tenon::remote::mirror_server);
}
