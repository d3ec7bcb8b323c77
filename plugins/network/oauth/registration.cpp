#include "registration.hpp"

#include "redirect.hpp"

namespace tenon::oauth {
namespace {

/// Basic is the default of RFC 8414.
std::string method_with_secret(const Issuer& issuer) {
  const Names offered = issuer.client_methods.value_or(Names());
  for (const char* method : {"client_secret_basic", "client_secret_post", "none"}) {
    if (has(offered, method)) return method;
  }
  return "client_secret_basic";
}

Result<Client> configured_client(const Target& target, const Issuer& issuer,
                                 const std::optional<Client>& known) {
  const Preferences& given = target.preferences;
  if (!given.issuer && known && known->id == given.client_id && known->issuer != issuer.issuer) {
    return fail(Code::forbidden,
                concat("the client '", known->id, "' belongs to ", known->issuer,
                       ", and the server now names ", issuer.issuer),
                concat("If that is right, set ", target.setting("issuer"), " to it."));
  }
  return Client{issuer.issuer, issuer.token_endpoint, *given.client_id, given.client_secret,
                given.client_secret ? method_with_secret(issuer) : "none"};
}

Result<Client> register_client(const Link& link, const Target& target, const Issuer& issuer,
                               std::uint16_t port) {
  // A program on its user's machine is a public client, where the server knows such.
  const std::string method =
      has(issuer.client_methods.value_or(Names()), "none") ? "none" : method_with_secret(issuer);
  const Json metadata{{"client_name", "Tenon"},
                      {"application_type", "native"},
                      {"redirect_uris", Json::array({redirect_uri(port)})},
                      {"grant_types", Json::array({"authorization_code", "refresh_token"})},
                      {"response_types", Json::array({"code"})},
                      {"token_endpoint_auth_method", method}};
  TENON_TRY(response,
            http::fetch(link, json_request("POST", *issuer.registration_endpoint, "application/json"),
                        dump(metadata)));
  const Json given = parse_json(response.body).value_or(Json());
  if (!response.ok() || text_of(given, "client_id").empty()) {
    return fail(Code::unavailable, concat(issuer.issuer, " did not register Tenon: ", complaint_in(response)),
                concat("Register it by hand, and set ", target.setting("clientId"), '.'));
  }
  Client client{issuer.issuer, issuer.token_endpoint, std::string(text_of(given, "client_id"))};
  client.registered_port = port;
  if (text_of(given, "client_secret").empty()) return client;
  client.secret = text_of(given, "client_secret");
  client.method = text_of(given, "token_endpoint_auth_method", method);
  return client;
}

}  // namespace

Result<Client> client_for(const Link& link, const Target& target, const Issuer& issuer,
                          const std::optional<Client>& known, std::uint16_t port) {
  const Preferences& given = target.preferences;
  if (given.client_id) return configured_client(target, issuer, known);
  if (given.client_metadata_url && issuer.takes_metadata_documents == true)
    return Client{issuer.issuer, issuer.token_endpoint, *given.client_metadata_url};
  if (known && known->issuer == issuer.issuer && known->registered_port == port) {
    Client client = *known;
    client.token_endpoint = issuer.token_endpoint;
    return client;
  }
  if (issuer.registration_endpoint) return register_client(link, target, issuer, port);
  return fail(Code::unauthorized, concat(issuer.issuer, " takes only clients that it knows"),
              concat("Register the redirect URI http://127.0.0.1:PORT/callback there, and set ",
                     target.setting("clientId"), " and callbackPort."));
}

}  // namespace tenon::oauth
