#include "road/provenance.hpp"

#include "tenon/support/url.hpp"

namespace tenon::server {

Result<Texts> check_provenance(const Request& request, std::string_view own_address,
                               const Settings& settings) {
  const auto host = url::parse_authority(request.header("host"));
  if (!host) return fail(Code::validation, "the request has no valid Host header", "Send exactly one.");
  const auto is_host = [&](const std::string& name) { return lower_case(name) == host->host; };
  if (!host->is_loopback() && trim(host->host, "[]") != own_address &&
      std::ranges::none_of(settings.allowed_hosts, is_host)) {
    return fail(Code::forbidden, concat("this server does not answer to the name '", host->host, "'"),
                "If that is its name, add it to the setting server.allowedHosts.");
  }

  if (!request.headers.contains("origin")) return {};
  const auto origin = url::parse(request.header("origin"));
  if (origin && origin->host == host->host && origin->port == host->port) return {};
  const auto is_origin = [&](const std::string& allowed) {
    const auto parsed = url::parse(allowed);
    return parsed && parsed->origin() == origin->origin();
  };
  if (!origin || std::ranges::none_of(settings.allowed_origins, is_origin)) {
    return fail(Code::forbidden, concat("pages of '", request.header("origin"), "' may not call this server"),
                "If they should, add that origin to the setting server.allowedOrigins.");
  }
  return Texts{{"access-control-allow-origin", origin->origin()},
               {"access-control-expose-headers", "*"},
               {"vary", "origin"}};
}

}  // namespace tenon::server
