// The token endpoint.
#pragma once

#include "account.hpp"

namespace tenon::oauth {

/// `grant` has the grant type and what goes with it. A grant that the server turns down is `unauthorized`.
Result<Tokens> request_tokens(const Link& link, const Account& account, url::Query grant);

/// Renews the account's tokens, and saves it. If the server turns that down, the account has none afterwards.
Result<> refresh_tokens(const Link& link, const AccountFile& file, Account& account);

}  // namespace tenon::oauth
