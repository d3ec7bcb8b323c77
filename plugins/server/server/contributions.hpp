#pragma once

#include "tenon/contracts/server.hpp"

namespace tenon::server {

void add_listen_service(Module& module);
void add_serve_verb(Module& module);
void add_status_routes(Module& module);

}  // namespace tenon::server
