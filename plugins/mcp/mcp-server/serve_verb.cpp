// `tenon mcp serve`.
#include "contributions.hpp"
#include "offer.hpp"
#include "own_key.hpp"
#include "tenon/contracts/locked_bundles.hpp"
#include "tenon/contracts/mcp.hpp"
#include "tenon/contracts/server.hpp"
#include "transports/stdio.hpp"

namespace tenon::mcp {
namespace {

struct ServeInput {
  std::optional<std::string> http;
  bool require_key = false;
  std::vector<std::string> modules;
  Approvals approvals = Approvals::ask;
  bool own = false;
  std::optional<std::size_t> max_tools;
  static constexpr auto fields = tenon::fields(
      field("http", &ServeInput::http, "HOST:PORT, to serve /mcp there in place of stdio"),
      field("requireKey", &ServeInput::require_key, "Makes no key of its own, so that only API keys sign in"),
      field("approvals", &ServeInput::approvals,
            "With `client`, on stdio, a tool that the client calls counts as approved")
          .defaulted(),
      field("modules", &ServeInput::modules, "Serves only these, separated by commas").defaulted(),
      field("own", &ServeInput::own,
            "Serves only your own modules, plugins and servers, beside any --modules"),
      field("maxTools", &ServeInput::max_tools,
            "On stdio: of more tools than this, most are found by a search. By default 100"));
};

Result<> serve_http(const ServeInput& input, Call& call, const Json& context) {
  TENON_TRY(listeners, call.use(host::contributions, {std::string(listener_kind)}));
  if (listeners.empty()) {
    return fail(Code::unavailable, "--http needs the module 'mcp-http', which is off",
                "Add it to the profile, or see `tenon module info mcp-http`.");
  }
  server::Listening where{*input.http, {std::string(call.instance().name())}};
  std::string advice = "Clients need an API key: see `tenon auth key create`.\n";
  if (!input.require_key) {
    TENON_TRY(key, own_key(call.instance()));
    where.key = key.secret;
    advice = concat("Clients must send this header:\n  Authorization: Bearer ", key.secret,
                    "\nFor a new key, remove ", key.file.native(), " and start again.\n");
  }
  Request request{.kind = "service",
                  .name = std::string(server::listen.name),
                  .input = encode(where),
                  .options = {.context = context}};
  request.on_event = [&](Json event, std::string_view /*bytes*/) {
    if (text_of(event, "type") != "listening") return;
    if (where.key) event["key"] = *where.key;
    if (!call.wants_text()) call.print(dump(event) + '\n');
    call.print_error(concat("MCP is at ", text_of(event, "url"), "/mcp\n", advice));
  };
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

Result<> serve(const ServeInput& input, Call& call) {
  TENON_CHECK(call.use(host::check_bundles));
  CallInfo info = call.info();
  if (!input.modules.empty() || input.own) {
    TENON_TRY(installed, input.modules.empty() ? Json() : call.call("verb", "module list"));
    TENON_TRY(offer, offer_of(input.modules, installed));
    offer.own = input.own;
    info.context[std::string(host::offer_key)] = encode(offer);
  }
  if (input.http && input.approvals == Approvals::client) {
    return fail(Code::validation,
                "--approvals client is for stdio, where the client is the one that started Tenon",
                "Leave it out, and allow tools under permissions.tools.allow.");
  }
  if (input.http) return serve_http(input, call, info.context);
  if (input.require_key) return fail(Code::validation, "--require-key is for HTTP", "Add --http HOST:PORT.");
  auto rights = std::make_shared<Rights>(info);
  rights->most_tools = input.max_tools.value_or(usual_most_tools);
  rights->approvals = input.approvals;
  return serve_stdio(call, std::move(rights));
}

}  // namespace

void add_serve_verb(Module& module) {
  module.verb("mcp serve", "Serve the modules to an MCP client", serve).output(Output::raw);
}

}  // namespace tenon::mcp
