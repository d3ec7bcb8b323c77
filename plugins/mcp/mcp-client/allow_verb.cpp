// `tenon mcp allow`: what a confined server may do, given ahead of its question or taken back.
#include "common/addresses.hpp"
#include "common/environment.hpp"
#include "confinement/pins.hpp"
#include "contributions.hpp"
#include "servers.hpp"

namespace tenon::mcp {
namespace {

struct AllowInput : Permissions {
  std::string server;
  bool forget = false;
  bool newest = false;
  static constexpr auto fields = tenon::fields(
      field("server", &AllowInput::server, "As `mcp list` names it").positional(),
      field("host", &AllowInput::network, "HOST, HOST:PORT or *.DOMAIN").defaulted(),
      field("read", &AllowInput::read,
            "A file or folder. One in the project gives the whole project, under its path rules")
          .defaulted(),
      field("write", &AllowInput::write, "The same, for writing too").defaulted(),
      field("env", &AllowInput::environment, "A variable of yours that its entry names").defaulted(),
      field("forget", &AllowInput::forget, "First takes back all that it was allowed"),
      field("newest", &AllowInput::newest, "Its packages from npx or uvx are installed and pinned anew"));
};

Result<Permissions> allow_server(AllowInput input, Call& call) {
  TENON_TRY(server, call.state<Servers>().named(input.server));
  if (server->confinement() == nullptr) {
    return fail(Code::validation, concat("the MCP server '", input.server, "' is not confined"),
                R"(To confine a local one, add "permissions": {} to its entry.)");
  }
  for (std::string& host : input.network) TENON_CHECK(check_host_entry(host = lower_case(host)));
  for (auto* paths : {&input.read, &input.write}) {
    for (std::string& path : *paths) {
      std::error_code fault;
      const std::string real =
          std::filesystem::canonical(call.instance().start_folder() / with_home(path), fault);
      if (fault) return fail(system_error("find", path, fault.value()));
      if (lies_in(users_home(), real))
        return fail(Code::validation, concat(real, " holds your home folder"), "Name a folder within it.");
      path = real;
    }
  }
  const Grants& grants = server->confinement()->grants();
  server->stop();
  if (input.forget) TENON_CHECK(grants.forget());
  if (const auto pins = grants.folder() / pins_folder; input.newest) {
    const std::string aside = concat(pins.native(), '-', std::time(nullptr));
    if (::rename(pins.c_str(), aside.c_str()) == 0)
      call.log_warning("its old packages, with any data that it kept among them, are in ", aside);
  }
  TENON_CHECK(grants.add(input));
  server->forget_catalog();
  return grants.read();
}

}  // namespace

void add_allow_verb(Module& module) {
  module.verb("mcp allow", "Give a confined MCP server a host, a folder or a variable", allow_server)
      .needs_approval()
      .idempotent();
}

}  // namespace tenon::mcp
