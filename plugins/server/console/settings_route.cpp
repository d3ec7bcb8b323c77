// Whether the server still has the settings that the files have.

#include "contributions.hpp"
#include "tenon/contracts/stale_settings.hpp"

namespace tenon::console {

void add_settings_route(Module& module) {
  server::route(module, "GET /console/stale-settings",
                {.description = "The settings files that have changed since the server started"},
                [](const server::Request&, Call& call) -> Result<Reply> {
                  TENON_TRY(files, call.use(host::stale_settings));
                  return server::json_reply(encode(files));
                })
      .audience(Audience::staff);
}

}  // namespace tenon::console
