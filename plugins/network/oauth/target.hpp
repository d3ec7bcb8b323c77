// The server that a token is for, with what the user has said about it.
#pragma once

#include "common/mcp_settings.hpp"
#include "tenon/contracts/oauth.hpp"
#include "tenon/support/url.hpp"

namespace tenon::oauth {

/// The member `oauth` of an entry in mcpServers.
struct Preferences {
  std::optional<std::string> client_id;
  std::optional<std::string> client_secret;
  std::optional<std::string> issuer;
  std::optional<std::string> client_metadata_url;
  std::vector<std::string> scopes;
  std::optional<std::uint16_t> callback_port;
  bool automatic = false;
  static constexpr auto fields = tenon::fields(
      field("clientId", &Preferences::client_id), field("clientSecret", &Preferences::client_secret),
      field("issuer", &Preferences::issuer), field("clientMetadataUrl", &Preferences::client_metadata_url),
      field("scopes", &Preferences::scopes).defaulted(), field("callbackPort", &Preferences::callback_port),
      field("automatic", &Preferences::automatic));
};

struct Target {
  std::string name;
  url::Url url;
  Preferences preferences;

  /// Without its query, which may hold a secret.
  std::string address() const { return url.origin() + url.path; }
  std::string setting(std::string_view key) const { return concat("mcpServers.", name, ".oauth.", key); }
  /// Whether it may send us there. A server elsewhere must not reach this machine's own ports through us.
  bool may_lead_to(const url::Url& other) const {
    return other.is_loopback() ? url.is_loopback() : other.secure;
  }
};

inline Result<Target> target_of(const Server& server) {
  auto parsed = url::parse(server.url);
  if (!parsed || !parsed->is_private()) {
    return fail(Code::validation, concat("a token cannot be sent safely to server '", server.name, "'"),
                "Give it an https URL without a user name. Plain http is only for loopback.");
  }
  auto preferences = decode<Preferences>(server.settings.value_or(Json::object()));
  if (preferences && preferences->client_secret) {
    TENON_TRY(secret, mcp::with_variables(*preferences->client_secret));
    preferences->client_secret = std::move(secret);
  }
  if (preferences) return Target{server.name, std::move(*parsed), std::move(*preferences)};
  return fail(Code::validation, concat("mcpServers.", server.name, ".oauth.", preferences.error().message),
              preferences.error().hint);
}

}  // namespace tenon::oauth
