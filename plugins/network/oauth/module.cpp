#include "contributions.hpp"
#include "redirect.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::oauth::add_services(module);
  tenon::oauth::add_login_verb(module);
  tenon::oauth::add_redirect_route(module);
}
