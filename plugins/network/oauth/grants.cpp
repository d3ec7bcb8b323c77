#include "grants.hpp"

#include "discovery.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::oauth {
namespace {

Result<Tokens> tokens_in(const Json& given, const Client& client) {
  const auto text = [&](std::string_view key) {
    return text_of(given, key).empty() ? std::nullopt : std::optional<std::string>(text_of(given, key));
  };
  Tokens tokens{text("access_token").value_or(""), text("refresh_token"), {}, text("scope")};
  const bool fits_a_header =
      std::ranges::all_of(tokens.access, [](char letter) { return letter > ' ' && letter <= '~'; });
  if (tokens.access.empty() || !fits_a_header || lower_case(text_of(given, "token_type")) != "bearer")
    return fail(Code::unavailable, concat(client.issuer, " gave no bearer token"),
                "Tell whoever runs the server.");
  if (const auto seconds = decode<std::uint32_t>(member(given, "expires_in"))) {
    const std::int64_t lifetime = std::int64_t{*seconds} * 1000;
    tokens.renew_at = now_ms() + lifetime - std::min<std::int64_t>(lifetime / 10, 60'000);
  }
  return tokens;
}

}  // namespace

Result<Tokens> request_tokens(const Link& link, const Account& account, url::Query grant) {
  const Client& client = *account.client;
  auto request = json_request("POST", client.token_endpoint, "application/x-www-form-urlencoded");
  grant["resource"] = account.resource;
  if (client.secret && client.method == "client_secret_basic") {
    request.headers["Authorization"] =
        "Basic " + base64(concat(url::encode(client.id), ':', url::encode(*client.secret)));
  } else {
    grant["client_id"] = client.id;
    if (client.secret && client.method == "client_secret_post") grant["client_secret"] = *client.secret;
  }
  TENON_TRY(response, http::fetch(link, request, url::query_text(grant)));
  if (response.ok()) return tokens_in(parse_json(response.body).value_or(Json()), client);
  const bool turned_down = response.status == 400 || response.status == 401 || response.status == 403;
  return fail(turned_down ? Code::unauthorized : Code::unavailable,
              concat(client.issuer, " gave no token: ", complaint_in(response)),
              turned_down ? "Log in again. If that fails too, check the client's id and secret."
                          : "Try again later.");
}

Result<> refresh_tokens(const Link& link, const AccountFile& file, Account& account) {
  const Tokens old = *account.tokens;
  auto fresh =
      request_tokens(link, account, {{"grant_type", "refresh_token"}, {"refresh_token", *old.refresh}});
  if (!fresh && fresh.error().code != Code::unauthorized) return fail(fresh.error());
  account.tokens.reset();
  if (fresh) {
    if (!fresh->refresh) fresh->refresh = old.refresh;
    if (!fresh->scope) fresh->scope = old.scope;
    account.tokens = std::move(*fresh);
  } else {
    // The server may have forgotten the registration too, and a browser would never come back to say so.
    account.client->registered_port.reset();
  }
  return file.write(account);
}

}  // namespace tenon::oauth
