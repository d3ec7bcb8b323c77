// The authorization code flow, with PKCE.
#pragma once

#include "account.hpp"

namespace tenon::oauth {

/// Gives the account new tokens, and saves it. `file` is locked.
Result<> log_in(Call& call, const Target& target, const AccountFile& file, Account& account);

/// Keeps what a server's refusal says that the next login needs.
void note_challenge(Account& account, std::map<std::string, std::string> parameters);

}  // namespace tenon::oauth
