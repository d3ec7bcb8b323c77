// The authorization code flow, with PKCE.
#pragma once

#include "account.hpp"

namespace tenon::oauth {

/// Gives the account new tokens, and saves it. `file` is locked.
Result<> log_in(Call& call, const Target& target, const AccountFile& file, Account& account);

}  // namespace tenon::oauth
