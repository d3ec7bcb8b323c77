#include "tokens.hpp"

#include "common/changes.hpp"
#include "common/digest.hpp"
#include "contributions.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"

namespace tenon::console {
namespace {

constexpr const char* token_table = R"(CREATE TABLE console_tokens (
  id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, expires BIGINT NOT NULL))";

Result<std::int64_t> lifetime_ms(const Call& call, std::string_view setting) {
  TENON_TRY(seconds, call.instance().settings<std::int64_t>(setting));
  return seconds * 1000;
}

Result<db::Rows> forget_expired(const Call& call) {
  return db::query(call, "DELETE FROM console_tokens WHERE expires <= tenon_now()");
}

/// The open tabs then look whether they still have a session. It gives how many rows went.
Result<std::uint64_t> remove_tokens(const Call& call, db::Statement removal) {
  TENON_TRY(results, db::run(call, {.statements = {std::move(removal)},
                                    .notices = {changes::notice(changes::Topic::sessions)}}));
  return results.at(0).changes;
}

}  // namespace

void add_token_table(Module& module) {
  module.data(std::string(db::migration_kind), "tokens", encode(db::Migration{1, token_table}));
}

Result<Token> mint_link_token(const Call& call) {
  TENON_TRY(lifetime, lifetime_ms(call, "console.linkSeconds"));
  TENON_CHECK(forget_expired(call));
  // The audit hides a word that starts like this.
  std::string token = concat("tenon_link_", random_token(), random_token());
  TENON_TRY(
      made,
      db::query(call,
                "INSERT INTO console_tokens VALUES ($1, $2, 'link', tenon_now() + $3) RETURNING expires",
                {random_token().substr(0, 12), sha256_hex(token), lifetime}));
  return Token{std::move(token), utc_text(made.rows.at(0).at(0))};
}

Result<Token> spend_link_token(const Call& call, std::string_view token) {
  TENON_TRY(lifetime, lifetime_ms(call, "console.sessionSeconds"));
  std::string session =
      concat(session_prefix, random_token(), random_token(), random_token(), random_token());
  TENON_TRY(spent,
            db::query(call,
                      "UPDATE console_tokens SET hash = $2, kind = 'session', expires = tenon_now() + $3 "
                      "WHERE hash = $1 AND kind = 'link' AND expires > tenon_now() RETURNING expires",
                      {sha256_hex(token), sha256_hex(session), lifetime}));
  if (spent.rows.empty()) {
    return fail(Code::unauthorized, "this link has been used, has expired, or is not known",
                "On the server, `tenon console` makes a new one.");
  }
  return Token{std::move(session), utc_text(spent.rows.front().at(0))};
}

Result<std::optional<std::string>> find_session(const Call& call, std::string_view token) {
  TENON_TRY(
      found,
      db::query(
          call,
          "SELECT id FROM console_tokens WHERE hash = $1 AND kind = 'session' AND expires > tenon_now()",
          {sha256_hex(token)}));
  if (found.rows.empty()) return std::nullopt;
  return found.rows.front().at(0).get<std::string>();
}

Result<std::int64_t> time_left(const Call& call, std::string_view id) {
  TENON_TRY(found, db::query(call, "SELECT expires - tenon_now() FROM console_tokens WHERE id = $1", {id}));
  return found.rows.empty() ? 0 : found.rows[0].at(0).get<std::int64_t>();
}

Result<> end_session(const Call& call, std::string_view id) {
  TENON_CHECK(remove_tokens(call, {"DELETE FROM console_tokens WHERE id = $1", {id}}));
  return {};
}

Result<std::uint64_t> end_all_sessions(const Call& call) {
  TENON_CHECK(forget_expired(call));
  return remove_tokens(call, {"DELETE FROM console_tokens"});
}

}  // namespace tenon::console
