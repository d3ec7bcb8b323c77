#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::console::add_token_table(module);
  tenon::console::add_links(module);
  tenon::console::add_sessions(module);
  tenon::console::add_asset_routes(module);
  tenon::console::add_installed_routes(module);
  tenon::console::add_settings_route(module);
}
