#include "contributions.hpp"
#include "settings.hpp"

namespace tenon::server {
namespace {

struct ServeInput {
  std::optional<std::string> listen;
  static constexpr auto fields = tenon::fields(
      field("listen", &ServeInput::listen, "HOST:PORT; 127.0.0.1:7420 by default. Port 0 takes a free one"));
};

Result<> serve_routes(const ServeInput& input, Call& call) {
  TENON_TRY(settings, call.instance().settings<Settings>("server"));
  tenon::Request request{.kind = "service",
                         .name = std::string(listen.name),
                         .input = encode(Listening{input.listen.value_or(settings.listen)})};
  request.on_event = [&](Json event, std::string_view /*bytes*/) {
    event["message"] =
        concat("Listening on ", text_of(event, "url"), ". Callers need a key: see `tenon auth key create`.");
    call.emit(event);
  };
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

}  // namespace

void add_serve_verb(Module& module) {
  module.verb("serve", "Serve the modules over HTTP, until it is stopped", serve_routes)
      .output(Output::events);
}

}  // namespace tenon::server
