#include "contributions.hpp"
#include "net/listener.hpp"
#include "tenon/support/url.hpp"

namespace tenon::server {
namespace {

Result<> listen_until_stopped(const Listening& wanted, Call& call) {
  const auto address = url::parse_authority(wanted.address);
  if (!address || !address->port) {
    return fail(Code::validation, concat("'", wanted.address, "' is no address to listen on"),
                "Write HOST:PORT, such as 127.0.0.1:7420 or [::1]:7420.");
  }
  if (wanted.anonymous && !address->is_loopback()) {
    return fail(Code::forbidden, concat("other machines could reach ", wanted.address, " without a key"),
                "Listen on 127.0.0.1, or use `tenon serve`, which asks for keys.");
  }
  if (wanted.anonymous && wanted.modules.empty())
    return fail(Code::validation, "an anonymous listener must name its modules", "Pass `modules`.");
  if (constexpr std::size_t shortest_key = 32; wanted.key && wanted.key->size() < shortest_key)
    return fail(Code::validation, "a listener's key could be guessed", "Give 32 random characters or more.");

  TENON_TRY(settings, call.instance().settings<Settings>("server"));
  settings.allowed_hosts.push_back(address->host);
  Site site(call, std::move(settings), wanted);
  TENON_CHECK(site.stations.update());
  return run_listener(site, *address);
}

}  // namespace

void add_listen_service(Module& module) {
  module.service(listen, listen_until_stopped).set("drains", true);
}

}  // namespace tenon::server
