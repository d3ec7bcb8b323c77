// Links and sessions in the database. A token has at least 128 random bits, so a plain hash keeps it from
// whoever reads the table.
#pragma once

#include "tenon/call.hpp"

namespace tenon::console {

inline constexpr std::string_view session_prefix = "console_";

struct Token {
  std::string token;
  std::string expires;
  static constexpr auto fields = tenon::fields(field("token", &Token::token, "It is shown only now"),
                                               field("expires", &Token::expires, "In UTC"));
};

Result<Token> mint_link_token(const Call& call);

/// Turns the link into a session. Of any number of tries, in any process, one succeeds.
Result<Token> spend_link_token(const Call& call, std::string_view token);

/// Its id, while it lasts.
Result<std::optional<std::string>> find_session(const Call& call, std::string_view token);

/// In milliseconds, by the database's clock.
Result<std::int64_t> time_left(const Call& call, std::string_view id);

Result<> end_session(const Call& call, std::string_view id);

/// Also the links that are not spent. Gives how many of both were good.
Result<std::uint64_t> end_all_sessions(const Call& call);

}  // namespace tenon::console
