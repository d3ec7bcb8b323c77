#include "discovery.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::oauth {
namespace {

constexpr const char* tell_operator = "Tell whoever runs the server.";

Result<url::Url> safe_url(const Target& target, const std::string& address) {
  if (auto parsed = url::parse(address); parsed && target.may_lead_to(*parsed)) return std::move(*parsed);
  return fail(Code::forbidden,
              concat("the login to server '", target.name, "' leads to '", address, "', which is not safe"),
              "It must be https, and on loopback only if the server is. Tell whoever runs the server.");
}

std::string without_last_slash(std::string_view path) {
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

/// The first of these addresses that has a JSON object.
template <class Document>
Result<Document> first_document(const Link& link, const Target& target, const Names& addresses) {
  for (const auto& address : addresses) {
    TENON_CHECK(safe_url(target, address));
    TENON_TRY(response, http::fetch(link, json_request("GET", address)));
    Json json = response.ok() ? parse_json(response.body).value_or(Json()) : Json();
    if (!json.is_object()) continue;
    auto document = decode<Document>(std::move(json));
    if (document) return document;
    return fail(Code::unavailable, concat(address, ": ", document.error().message), tell_operator);
  }
  return fail(Code::unavailable,
              concat("server '", target.name, "' does not say how to log in: nothing is at ",
                     join(addresses, " or ")),
              "If it takes a fixed key, put that into its `headers`.");
}

}  // namespace

http::Request json_request(std::string method, std::string address, std::string_view content_type) {
  http::Request request{.method = std::move(method),
                        .url = std::move(address),
                        .headers = {{"Accept", "application/json"}},
                        .max_bytes = 1 << 20,
                        .max_redirects = 0,
                        .timeout_ms = 30'000};
  if (!content_type.empty()) request.headers["Content-Type"] = content_type;
  return request;
}

std::string complaint_in(const http::Response& response) {
  const Json body = parse_json(response.body).value_or(Json());
  const auto detail = utf8_prefix(text_of(body, "error_description"), 300);
  if (text_of(body, "error").empty()) return concat("status ", response.status);
  return concat(utf8_prefix(text_of(body, "error"), 80), detail.empty() ? "" : ": ", detail);
}

Result<Resource> discover_resource(const Link& link, const Target& target,
                                   const std::optional<std::string>& metadata_url) {
  const std::string well_known = target.url.origin() + "/.well-known/oauth-protected-resource";
  const std::string path = without_last_slash(target.url.path);
  Names addresses{metadata_url.value_or(well_known + path)};
  if (!metadata_url && !path.empty()) addresses.push_back(well_known);
  TENON_TRY(found, first_document<Resource>(link, target, addresses));

  const auto named = url::parse(found.resource);
  if (!named || named->origin() != target.url.origin() || !lies_in(path, without_last_slash(named->path))) {
    return fail(Code::forbidden,
                concat("server '", target.name, "' at ", target.address(), " asks for a token for '",
                       found.resource, "'"),
                "Check its URL: a token for another server is never sent to it.");
  }
  if (found.issuers.empty())
    return fail(Code::unavailable, concat("server '", target.name, "' names no authorization server"),
                tell_operator);
  return std::move(found);
}

Result<Issuer> discover_issuer(const Link& link, const Target& target, const std::string& issuer) {
  TENON_TRY(base, safe_url(target, issuer));
  const std::string path = without_last_slash(base.path);
  Names addresses{concat(base.origin(), "/.well-known/oauth-authorization-server", path),
                  concat(base.origin(), "/.well-known/openid-configuration", path)};
  if (!path.empty()) addresses.push_back(concat(base.origin(), path, "/.well-known/openid-configuration"));
  TENON_TRY(found, first_document<Issuer>(link, target, addresses));

  // Both spellings of a bare origin lead to the same document, and servers mix them up.
  if (found.issuer != issuer &&
      (!path.empty() || without_last_slash(found.issuer) != without_last_slash(issuer)))
    return fail(Code::forbidden,
                concat("the metadata of ", issuer, " claims to be that of '", found.issuer, "'"),
                tell_operator);
  if (!has(found.challenge_methods.value_or(Names()), "S256"))
    return fail(Code::forbidden, concat(issuer, " does not offer PKCE with S256"), tell_operator);
  TENON_CHECK(safe_url(target, found.authorization_endpoint));
  TENON_CHECK(safe_url(target, found.token_endpoint));
  if (found.registration_endpoint) TENON_CHECK(safe_url(target, *found.registration_endpoint));
  return std::move(found);
}

}  // namespace tenon::oauth
