#include "contributions.hpp"

#include "bearer.hpp"
#include "discovery.hpp"
#include "grants.hpp"
#include "login.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::oauth {
namespace {

constexpr std::uint32_t most_attempts = 3;

bool can_refresh(const Account& account) {
  return account.client && account.tokens && account.tokens->refresh;
}

bool is_due(const Account& account) {
  return account.tokens && account.tokens->renew_at && *account.tokens->renew_at <= now_ms();
}

Authorization authorization_of(const Account& account) {
  return account.tokens ? Authorization{account.tokens->header()} : Authorization{};
}

std::string login_hint(const Target& target) {
  return concat("Run `tenon mcp login ", target.name, "`.");
}

Result<Authorization> give_authorization(const Server& server, Call& call) {
  // A server that takes no token is none of this module's business, until it asks for one.
  const auto target = target_of(server);
  if (!target) return Authorization{};
  AccountFile file(call, *target);
  TENON_TRY(account, file.read());
  if (!is_due(account) || !can_refresh(account)) return authorization_of(account);
  TENON_CHECK(file.lock());
  TENON_TRY(latest, file.read());
  account = std::move(latest);
  // If that fails the old token may still work, and else the server's challenge brings the cause to light.
  if (is_due(account) && can_refresh(account)) std::ignore = refresh_tokens(call, file, account);
  return authorization_of(account);
}

/// A login helps only if it would ask for more than the last did.
Result<> check_step_up(const Target& target, const Account& account,
                       std::map<std::string, std::string> parameters) {
  if (parameters["error"] != "insufficient_scope")
    return fail(Code::forbidden, concat("server '", target.name, "' refuses this account"),
                "Ask whoever runs it for access.");
  if (!account.tokens || !std::ranges::includes(scopes_in(account.requested), scopes_in(parameters["scope"])))
    return {};
  return fail(Code::forbidden,
              concat("server '", target.name, "' wants the scope '", parameters["scope"],
                     "', and the login that asked for it was not enough"),
              concat("Ask whoever runs it for access. ", login_hint(target)));
}

Result<Authorization> meet_challenge(const Challenge& challenge, Call& call) {
  TENON_TRY(target, target_of(challenge.server));
  if (challenge.attempt > most_attempts)
    return fail(Code::unauthorized, concat("server '", target.name, "' refuses each new token"),
                login_hint(target));
  AccountFile file(call, target);
  TENON_CHECK(file.lock());
  TENON_TRY(account, file.read());
  // Another request may have been here first.
  if (account.tokens && account.tokens->header() != challenge.sent && !is_due(account))
    return authorization_of(account);

  const auto parameters = bearer_parameters(challenge.www_authenticate);
  const bool lacks_scope = challenge.status == 403;
  if (lacks_scope) TENON_CHECK(check_step_up(target, account, parameters));
  if (!lacks_scope && challenge.attempt == 1 && can_refresh(account)) {
    TENON_CHECK(refresh_tokens(call, file, account));
    if (account.tokens) return authorization_of(account);
  }

  note_challenge(account, parameters);
  TENON_CHECK(file.write(account));
  if (!target.preferences.automatic) {
    return fail(Code::unauthorized,
                concat("server '", target.name, "' needs a login",
                       lacks_scope ? concat(" with the scope '", account.wanted, "'") : ""),
                login_hint(target));
  }
  TENON_CHECK(log_in(call, target, file, account));
  return authorization_of(account);
}

}  // namespace

void add_services(Module& module) {
  module.service(authorization, give_authorization);
  module.service(challenged, meet_challenge);
}

}  // namespace tenon::oauth
