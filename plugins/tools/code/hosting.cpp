// The backend hosted, and the route that it calls on another Tenon.
#include "contributions.hpp"
#include "tenon/contracts/http.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/support/url.hpp"

namespace tenon::code {
namespace {

Result<Ran> run_elsewhere(const Execution& wanted, Call& call) {
  const Json& settings = call.instance().setting("code.hosted");
  const auto base = trim(text_of(settings, "url"), "/");
  if (const auto address = url::parse(base); !address || !address->is_private())
    return fail(Code::validation, "code.hosted.url is no https URL",
                "Set it to the address of a Tenon that has code.serve on.");
  const std::string variable(text_of(settings, "apiKeyEnv", "TENON_CODE_API_KEY"));
  const char* key = std::getenv(variable.c_str());
  if (key == nullptr)
    return fail(Code::unauthorized, "there is no key for the host of the code",
                concat("Set ", variable, '.'));
  const std::uint32_t patience = wanted.timeout_ms + 60'000;
  TENON_TRY(
      response,
      http::fetch(
          call,
          {.method = "POST",
           .url = concat(base, "/v1/code"),
           .headers = {{"Authorization", concat("Bearer ", trim(key))}, {"Content-Type", "application/json"}},
           .max_redirects = 0,
           .stall_timeout_ms = patience,
           .timeout_ms = patience},
          dump(encode(Snippet{wanted.language, std::string(call.bytes()), wanted.timeout_ms / 1000.0}))));
  const Json answer = parse_json(response.body).value_or(Json());
  if (auto ran = decode<Ran>(answer); ran && response.ok()) return ran;
  Error error = answer.contains("error") ? error_from_json(answer["error"])
                                         : Error{Code::unavailable, concat("it answered ", response.status),
                                                 "Check code.hosted.url."};
  if (response.status == 401)
    error.hint = concat("Put a key from that server's `tenon auth key create` into ", variable, '.');
  if (response.status == 404) error.hint = "Set code.hosted.url to the server's address, without /v1.";
  error.message = concat("the host of the code: ", error.message);
  return fail(std::move(error));
}

Result<Reply> serve_snippet(const server::Request& /*request*/, Call& call) {
  const Json& settings = call.instance().setting("code");
  if (!is_true(settings, "serve") || text_of(settings, "backend") == "hosted")
    return fail(Code::forbidden, "this server runs no code for others",
                "Its owner sets code.serve, with a backend other than hosted.");
  TENON_TRY(given, parse_json(call.bytes(), "the body"));
  TENON_CHECK(call.use(host::validate, {schema_of<Snippet>(), given}));
  TENON_TRY(snippet, decode<Snippet>(std::move(given)));
  return run_snippet(snippet, call).map([](const Ran& ran) { return server::json_reply(encode(ran)); });
}

}  // namespace

void add_hosting(Module& module) {
  module.contribute(std::string(backend_kind), "hosted", run_elsewhere);
  server::route(module, "POST /v1/code",
                {.description = "Runs code in isolation, where code.serve is on",
                 .body_schema = schema_of<Snippet>(),
                 .result_schema = schema_of<Ran>(Direction::output)},
                serve_snippet);
}

}  // namespace tenon::code
