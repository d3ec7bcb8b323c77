// A module boots all that it requires. This one requires the HTTP server, so that `mcp-server` need not.
#include "tenon/contracts/mcp.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/tenon.hpp"

namespace tenon::mcp {
namespace {

Result<> listen_over_http(const server::Listening& where, Call& call) {
  Request request{.kind = "service", .name = std::string(server::listen.name), .input = encode(where)};
  request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

}  // namespace
}  // namespace tenon::mcp

TENON_MODULE(module) {
  module.contribute(std::string(tenon::mcp::listener_kind), "http", tenon::mcp::listen_over_http);
}
