#pragma once

#include "tenon/contracts/server.hpp"

namespace tenon::console {

void add_token_table(Module& module);
void add_links(Module& module);
void add_sessions(Module& module);
/// A caller with a key has none.
std::optional<std::string> callers_session(const Call& call);
void add_asset_routes(Module& module);
void add_installed_routes(Module& module);
void add_settings_route(Module& module);

}  // namespace tenon::console
