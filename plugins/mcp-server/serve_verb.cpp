// `tenon mcp serve`.
#include "contributions.hpp"
#include "offer.hpp"
#include "tenon/contracts/mcp.hpp"
#include "tenon/contracts/server.hpp"
#include "transports/stdio.hpp"

namespace tenon::mcp {
namespace {

struct ServeInput {
  std::optional<std::string> http;
  bool require_key = false;
  std::vector<std::string> modules;
  static constexpr auto fields = tenon::fields(
      field("http", &ServeInput::http, "HOST:PORT, to serve /mcp there in place of stdio"),
      field("requireKey", &ServeInput::require_key, "Clients must sign in on loopback too"),
      field("modules", &ServeInput::modules, "Serves only these, separated by commas").defaulted());
};

Result<> serve_http(const ServeInput& input, Call& call, const Json& context) {
  const std::string host = input.http->substr(0, input.http->rfind(':'));
  const bool anonymous = !input.require_key && has(std::array{"127.0.0.1", "localhost", "[::1]"}, host);
  Request request{
      .kind = std::string(listener_kind),
      .name = "http",
      .input = encode(server::Listening{*input.http, {std::string(call.instance().name())}, anonymous}),
      .options = {.context = context}};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") != "listening") return;
    if (!call.wants_text()) call.print(dump(event) + '\n');
    call.print_error(concat(
        "MCP is at ", text_of(event, "url"), "/mcp\n",
        anonymous ? "Every program on this machine can use it. --require-key asks for an API key.\n" : ""));
  };
  TENON_TRY(listeners, call.use(host::contributions, {request.kind}));
  if (listeners.empty()) {
    return fail(Code::unavailable, "--http needs the module 'mcp-http', which is off",
                "Add it to the profile, or see `tenon module info mcp-http`.");
  }
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

Result<> serve(const ServeInput& input, Call& call) {
  CallInfo info = call.info();
  if (!input.modules.empty()) {
    TENON_TRY(installed, call.call("verb", "module list"));
    TENON_TRY(offer, offer_of(input.modules, installed));
    info.context[std::string(host::offer_key)] = encode(offer);
  }
  if (input.http) return serve_http(input, call, info.context);
  if (input.require_key) return fail(Code::validation, "--require-key is for HTTP", "Add --http HOST:PORT.");
  return serve_stdio(call, std::make_shared<const Rights>(info));
}

}  // namespace

void add_serve_verb(Module& module) {
  module.verb("mcp serve", "Serve the modules to an MCP client", serve).output(Output::raw);
}

}  // namespace tenon::mcp
