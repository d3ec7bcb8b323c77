#include <unistd.h>

#include "contributions.hpp"
#include "settings.hpp"
#include "tenon/contracts/announcement.hpp"

namespace tenon::server {
namespace {

struct ServeInput {
  std::optional<std::string> listen;
  static constexpr auto fields = tenon::fields(
      field("listen", &ServeInput::listen, "HOST:PORT; 127.0.0.1:7420 by default. Port 0 takes a free one"));
};

/// Each line follows a line break.
std::string announcements(const Call& call, std::string_view url) {
  const Started started{std::string(url), call.wants_text() && call.info().caller.transport == "terminal" &&
                                              ::isatty(STDERR_FILENO) == 1};
  std::string lines;
  for (const Json& it :
       call.use(host::contributions, {std::string(announcement_kind)}).value_or(std::vector<Json>())) {
    const std::string module(text_of(it, "module"));
    const auto line = call.call<std::string>(announcement_kind, text_of(it, "name"), started,
                                             {.module = module, .timeout_ms = 5000});
    if (!line) call.log_warning("module '", module, "' could not announce itself: ", line.error().message);
    if (line && !line->empty()) lines += '\n' + *line;
  }
  return lines;
}

Result<> serve_routes(const ServeInput& input, Call& call) {
  TENON_TRY(settings, call.instance().settings<Settings>("server"));
  tenon::Request request{.kind = "service",
                         .name = std::string(listen.name),
                         .input = encode(Listening{input.listen.value_or(settings.listen)})};
  request.on_event = [&](Json event, std::string_view /*bytes*/) {
    const std::string url(text_of(event, "url"));
    event["message"] = concat("Listening on ", url, ". Callers need a key: see `tenon auth key create`.",
                              announcements(call, url));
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
