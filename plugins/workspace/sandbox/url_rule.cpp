// The answer of `policy explain --url` for a command.
#include "contributions.hpp"
#include "view/registries.hpp"

namespace tenon::sandbox {

void add_url_rule(Module& module) {
  module
      .contribute(std::string(policy::url_rule_kind), "commands",
                  [](const policy::Url& asked, Call& call) {
                    Furnishings unused;
                    return call.use(network::explain, {asked.url, find_registries(unused)});
                  })
      .set(policy::for_commands_mark, true);
}

}  // namespace tenon::sandbox
