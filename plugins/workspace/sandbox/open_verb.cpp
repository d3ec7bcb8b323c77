// `tenon web open`: an agent shows the user a server of its own.
#include "contributions.hpp"
#include "uplink.hpp"

namespace tenon::sandbox {
namespace {

struct OpenInput {
  std::uint16_t port = 0;
  static constexpr auto fields =
      tenon::fields(field("port", &OpenInput::port, "On which your server listens").positional().at_least(1));
};

struct OpenPort {
  std::string url;
  static constexpr auto fields = tenon::fields(field("url", &OpenPort::url, "For the user's browser"));
};

Result<OpenPort> open_port(const OpenInput& input, Call& call) {
  const auto uplink = call.state<Uplinks>().named(text_of(call.info().context, uplink_key));
  if (!uplink) {
    return fail(Code::unavailable, "this is no sandbox with a network of its own",
                "Run it in the shell that serves the port. With sandbox.network, the port is open already.");
  }
  TENON_TRY(port, uplink->publish(call, input.port));
  return OpenPort{concat("http://127.0.0.1:", port, '/')};
}

}  // namespace

void add_open_verb(Module& module) {
  module.state<Uplinks>();
  module.verb("web open", "Let the user's browser reach a port that you serve in the shell", open_port)
      .audience(Audience::all)
      .set("inShellOnly", true)
      .needs_approval()
      .render([](const OpenPort& it) {
        return concat("The user can open ", it.url, " while this shell lasts.\n");
      });
}

}  // namespace tenon::sandbox
