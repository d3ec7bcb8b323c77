// A session's token travels in the header Authorization, and never as a cookie. A browser would add a cookie
// to the requests of other sites, and show it to every port of the host.

#include "contributions.hpp"
#include "tenon/support/bearer.hpp"
#include "tokens.hpp"

namespace tenon::console {
namespace {

constexpr std::string_view identity_prefix = "console:";

struct Opening {
  std::string link;
  static constexpr auto fields = tenon::fields(field("link", &Opening::link, "What follows the link's #"));
};

struct Ended {
  std::uint64_t ended = 0;
  static constexpr auto fields = tenon::fields(field("ended", &Ended::ended, "Sessions and links"));
};

Result<std::optional<server::Identity>> identify_by_session(const server::Request& request, Call& call) {
  const auto token = server::bearer_token(request, session_prefix);
  if (!token) return std::nullopt;

  TENON_TRY(id, find_session(call, *token));
  if (!id)
    return fail(Code::unauthorized, "the session has ended",
                "On the server, `tenon console` makes a new link.");
  return server::Identity{concat(identity_prefix, *id), "console", Audience::staff};
}

Result<Reply> open_session(const server::Request& /*request*/, Call& call) {
  // A parser's message would quote the token.
  const auto opening = parse_json(call.bytes()).and_then(decode<Opening>);
  if (!opening) return fail(Code::validation, "the request's body has no link", R"(Send {"link": TOKEN}.)");
  TENON_TRY(session, spend_link_token(call, opening->link));
  return server::json_reply(encode(session), 201, {{"cache-control", "no-store"}});
}

Result<Reply> show_session(const server::Request& /*request*/, Call& call) {
  server::Texts headers{{"cache-control", "no-store"}};
  if (const auto id = callers_session(call)) {
    TENON_TRY(left, time_left(call, *id));
    headers["tenon-expires-in-ms"] = concat(left);
  }
  return server::json_reply({{"project", call.instance().root().filename().native()}}, 200,
                            std::move(headers));
}

Result<Reply> close_session(const server::Request& /*request*/, Call& call) {
  const auto id = callers_session(call);
  if (!id)
    return fail(Code::not_found, "the caller has no session of the console",
                "`tenon console sign-out` ends all.");
  TENON_CHECK(end_session(call, *id));
  return server::reply({204});
}

Result<Ended> sign_out(const Nothing& /*input*/, Call& call) {
  TENON_TRY(count, end_all_sessions(call));
  return Ended{count};
}

}  // namespace

std::optional<std::string> callers_session(const Call& call) {
  const Json identity = call.info().caller.identity.value_or(Json());
  const auto id = text_of(identity, "id");
  if (!id.starts_with(identity_prefix)) return std::nullopt;
  return std::string(id.substr(identity_prefix.size()));
}

void add_sessions(Module& module) {
  module.contribute(std::string(server::auth_adapter_kind), "sessions", identify_by_session);
  server::route(module, "POST /console/session",
                {.description = "Spends a one-time link on a session",
                 .open = true,
                 .max_body_bytes = 1024,
                 .body_schema = schema_of<Opening>(),
                 .result_schema = schema_of<Token>(Direction::output)},
                open_session);
  server::route(module, "GET /console/session", {.description = "The project that the session is for"},
                show_session)
      .audience(Audience::staff);
  server::route(module, "DELETE /console/session",
                {.description = "Ends the caller's session", .brief = true}, close_session)
      .audience(Audience::staff);
  module.verb("console sign-out", "End every session of the console, and every link to it", sign_out)
      .idempotent();
}

}  // namespace tenon::console
