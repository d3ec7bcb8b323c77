#include "login.hpp"

#include "bearer.hpp"
#include "browser.hpp"
#include "common/digest.hpp"
#include "discovery.hpp"
#include "grants.hpp"
#include "redirect.hpp"
#include "registration.hpp"
#include "tenon/support/base64.hpp"

namespace tenon::oauth {
namespace {

Result<std::string> choose_issuer(const Target& target, const Resource& resource, const Account& account) {
  if (const auto& pinned = target.preferences.issuer) {
    if (has(resource.issuers, *pinned)) return *pinned;
    return fail(Code::forbidden,
                concat("server '", target.name, "' now names ", resource.issuers.front(),
                       " as its authorization server"),
                concat("If that is right, change ", target.setting("issuer"), ", and the client with it."));
  }
  return account.client && has(resource.issuers, account.client->issuer) ? account.client->issuer
                                                                         : resource.issuers.front();
}

/// What was asked for before stays, so that a step up for one tool does not lock out another.
std::string choose_scopes(const Target& target, const Resource& resource, const Issuer& issuer,
                          const Account& account) {
  Scopes scopes =
      scopes_in(concat(account.requested, ' ', account.wanted, ' ', join(target.preferences.scopes, " ")));
  if (scopes.empty() && resource.scopes) scopes.insert(resource.scopes->begin(), resource.scopes->end());
  if (!scopes.empty() && has(issuer.scopes.value_or(Names()), "offline_access"))
    scopes.emplace("offline_access");
  return join(scopes, " ");
}

/// A registration holds for one port, so the same is tried again.
Result<std::unique_ptr<Redirect>> open_redirect(Call& call, const Target& target, const Account& account) {
  if (target.preferences.callback_port) return Redirect::open(call, *target.preferences.callback_port);
  if (account.client && account.client->registered_port) {
    if (auto same = Redirect::open(call, *account.client->registered_port)) return same;
  }
  return Redirect::open(call, 0);
}

/// RFC 9207: nothing in an answer counts, not even its error, until it is known whose it is.
Result<std::string> code_in(url::Query answer, const Issuer& issuer) {
  if (answer.contains("iss") ? answer["iss"] != issuer.issuer : issuer.names_itself == true) {
    return fail(Code::forbidden, concat("the answer to the login is not marked as that of ", issuer.issuer),
                "Another authorization server may have slipped in. Tell whoever runs the server.");
  }
  if (!answer.contains("error") && !answer["code"].empty()) return answer["code"];
  return fail(Code::unauthorized,
              concat(issuer.issuer, " refused the login: ",
                     trim(concat(answer["error"], ": ", answer["error_description"]), ": ")),
              "Log in again, and give your consent.");
}

}  // namespace

Result<> log_in(Call& call, const Target& target, const AccountFile& file, Account& account) {
  TENON_TRY(resource, discover_resource(call, target, account.metadata_url));
  TENON_TRY(chosen, choose_issuer(target, resource, account));
  TENON_TRY(issuer, discover_issuer(call, target, chosen));
  TENON_TRY(redirect, open_redirect(call, target, account));
  TENON_TRY(client, client_for(call, target, issuer, account.client, redirect->port()));
  if (account.client && account.client->issuer != issuer.issuer) account.requested.clear();
  account.client = std::move(client);
  account.resource = resource.resource;
  account.requested = choose_scopes(target, resource, issuer, account);

  const std::string verifier = concat(random_token(), random_token(), random_token(), random_token());
  url::Query request{{"response_type", "code"},
                     {"client_id", account.client->id},
                     {"redirect_uri", redirect_uri(redirect->port())},
                     {"state", redirect->state()},
                     {"code_challenge", base64_for_urls(Sha256().add(verifier).bytes())},
                     {"code_challenge_method", "S256"},
                     {"resource", account.resource}};
  if (!account.requested.empty()) request["scope"] = account.requested;
  const auto& endpoint = issuer.authorization_endpoint;
  const auto address = concat(endpoint, contains(endpoint, "?") ? '&' : '?', url::query_text(request));
  call.emit({{"type", "login"},
             {"url", address},
             {"message", concat("To log in to '", target.name, "', open ", address)}});
  open_in_browser(call, address);

  TENON_TRY(answer, redirect->await());
  TENON_TRY(code, code_in(std::move(answer), issuer));
  TENON_TRY(tokens, request_tokens(call, account,
                                   {{"grant_type", "authorization_code"},
                                    {"code", code},
                                    {"code_verifier", verifier},
                                    {"redirect_uri", request["redirect_uri"]}}));
  account.tokens = std::move(tokens);
  account.wanted.clear();
  return file.write(account);
}

void note_challenge(Account& account, std::map<std::string, std::string> parameters) {
  account.wanted = join(scopes_in(concat(account.wanted, ' ', parameters["scope"])), " ");
  account.metadata_url.reset();
  if (parameters.contains("resource_metadata")) account.metadata_url = parameters["resource_metadata"];
}

}  // namespace tenon::oauth
