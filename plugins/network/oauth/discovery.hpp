// From a server to its authorization server: RFC 9728, and then RFC 8414 or OpenID Connect Discovery.
#pragma once

#include "target.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::oauth {

using Names = std::vector<std::string>;

struct Resource {
  std::string resource;
  Names issuers;
  std::optional<Names> scopes;
  static constexpr auto fields = tenon::fields(field("resource", &Resource::resource),
                                               field("authorization_servers", &Resource::issuers),
                                               field("scopes_supported", &Resource::scopes));
};

struct Issuer {
  std::string issuer;
  std::string authorization_endpoint;
  std::string token_endpoint;
  std::optional<std::string> registration_endpoint;
  std::optional<Names> scopes;
  std::optional<Names> challenge_methods;
  std::optional<Names> client_methods;
  std::optional<bool> takes_metadata_documents;
  std::optional<bool> names_itself;
  static constexpr auto fields = tenon::fields(
      field("issuer", &Issuer::issuer), field("authorization_endpoint", &Issuer::authorization_endpoint),
      field("token_endpoint", &Issuer::token_endpoint),
      field("registration_endpoint", &Issuer::registration_endpoint),
      field("scopes_supported", &Issuer::scopes),
      field("code_challenge_methods_supported", &Issuer::challenge_methods),
      field("token_endpoint_auth_methods_supported", &Issuer::client_methods),
      field("client_id_metadata_document_supported", &Issuer::takes_metadata_documents),
      field("authorization_response_iss_parameter_supported", &Issuer::names_itself));
};

/// `metadata_url` is from the server's challenge. Metadata that speaks of another resource is refused.
Result<Resource> discover_resource(const Link& link, const Target& target,
                                   const std::optional<std::string>& metadata_url);
/// Metadata that speaks of another issuer, lacks PKCE or leads to an unsafe address is refused.
Result<Issuer> discover_issuer(const Link& link, const Target& target, const std::string& issuer);

/// A small request for JSON, which follows no redirect.
http::Request json_request(std::string method, std::string address, std::string_view content_type = {});
/// What an authorization server says of a refusal.
std::string complaint_in(const http::Response& response);

}  // namespace tenon::oauth
