// The `server` module: routes, middleware and sign-in over HTTP. To add any of them, a module requires
// nothing.
//
//   server::route(module, "GET /notes/{id}", {.description = "One note"},
//                 [](const server::Request& request, Call& call) -> Result<Reply> {
//                   return server::json_reply({{"id", request.param("id")}});
//                 });
//
// A request takes this road: limits -> Host and Origin -> auth adapters -> middleware -> route.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/module.hpp"
#include "tenon/support/declaring.hpp"

namespace tenon::server {

using Texts = std::map<std::string, std::string>;

/// The call's bytes are its body, unless the route says `streamedBody`.
struct Request {
  std::string method;
  std::string path;
  Texts params;
  Texts query;
  Texts headers;
  std::string peer;

  static constexpr auto fields = tenon::fields(
      field("method", &Request::method), field("path", &Request::path, "As sent, without the query"),
      field("params", &Request::params, "What the route's {names} matched, decoded").defaulted(),
      field("query", &Request::query, "Decoded. A repeated name is refused").defaulted(),
      field("headers", &Request::headers, "Names in lower case. Repeats are joined by commas").defaulted(),
      field("peer", &Request::peer, "The client's IP address").defaulted());

  // What is absent is empty.
  std::string_view header(const std::string& name) const { return find(headers, name); }
  std::string_view param(const std::string& name) const { return find(params, name); }
  std::string_view queried(const std::string& name) const { return find(query, name); }

 private:
  static std::string_view find(const Texts& texts, const std::string& name) {
    const auto found = texts.find(name);
    return found == texts.end() ? std::string_view() : found->second;
  }
};

/// A route's result. The result's bytes are the body.
struct Response {
  int status = 200;
  Texts headers;
  bool subscription = false;

  static constexpr auto fields = tenon::fields(
      field("status", &Response::status).range(200, 599).defaulted(),
      field("headers", &Response::headers, "The server frames the body. Newlines part several cookies")
          .defaulted(),
      field("subscription", &Response::subscription,
            "For a stream with no end of its own. A drain does not wait for it. Nor does send(), once the "
            "handler has returned: a client that falls far behind is dropped"));
};

/// The status with which a route's error is sent, as {"error": {"code", "message", "hint"}}.
constexpr int status_of(Code code) {
  switch (code) {
    case Code::validation:
      return 400;
    case Code::unauthorized:
      return 401;
    case Code::forbidden:
      return 403;
    case Code::not_found:
      return 404;
    case Code::conflict:
      return 409;
    case Code::read_only:
      return 423;
    case Code::approval_required:
      return 428;
    case Code::cancelled:
      return 499;
    case Code::db_busy:
    case Code::unavailable:
      return 503;
    case Code::timeout:
      return 504;
    case Code::internal:
      break;
  }
  return 500;
}

// Routes.

/// Named "METHOD /path". A segment {name} matches any one, and a last {name...} all the rest. The handler
/// takes a Request, and runs off the event loop. Take a Pending to keep a response open without a thread.
///
/// Once a caller is signed in, the header Authorization is taken out of the request.
/// Call::info() has the caller: its transport is "http", and its identity an Identity. If the client goes
/// away, the call is cancelled. No question passes the server, so a route answers its own, or nobody does.
inline constexpr std::string_view route_kind = "route";

struct Route {
  std::string description;
  bool open = false;
  bool unlisted = false;
  bool brief = false;
  std::optional<std::uint64_t> max_body_bytes;
  std::optional<Json> body_schema;
  std::optional<Json> result_schema;
  bool streamed_body = false;

  static constexpr auto fields = tenon::fields(
      field("description", &Route::description).defaulted(),
      field("open", &Route::open, "It needs no sign-in. Its caller is an agent without an identity"),
      field("unlisted", &Route::unlisted, "Only a listener that names its module serves it"),
      field("brief", &Route::brief,
            "It never waits long, so it is answered even while all handlers are busy"),
      field("maxBodyBytes", &Route::max_body_bytes, "In place of server.limits.bodyBytes"),
      field("bodySchema", &Route::body_schema, "For OpenAPI"),
      field("resultSchema", &Route::result_schema, "For OpenAPI"),
      field("streamedBody", &Route::streamed_body,
            "The handler takes the body with Call::read(), before its response begins"));
};

/// `.audience(Audience::staff)` on the result keeps agents out.
template <class Function>
auto route(Module& module, std::string name, const Route& rules, Function function) {
  auto declared = module.contribute(std::string(route_kind), std::move(name), std::move(function));
  tenon::detail::set_members(declared, encode(rules));
  return declared;
}

inline Reply reply(const Response& response, std::string body = {}) {
  return {encode(response), std::move(body)};
}

inline Reply json_reply(const Json& body, int status = 200, Texts headers = {}) {
  headers.emplace("content-type", "application/json");
  return reply({status, std::move(headers)}, dump(body));
}

/// Starts a streamed response. The call's end is then the body's: its result is ignored, and its error cuts
/// the connection.
inline void begin(const Call& call, const Response& head) {
  Json event = encode(head);
  event["type"] = "head";
  call.emit(event);
}

/// More of the body. It waits while the client is far behind.
inline void send(const Call& call, std::string_view bytes) {
  call.emit({{"type", "body"}}, bytes);
}

/// Sends the whole response now. The call goes on, whatever the client does, and a drain waits for it.
inline void answer_early(const Call& call, const Reply& response) {
  Json event = response.json;
  event["type"] = "response";
  call.emit(event, response.bytes);
}

/// The head of server-sent events. Send whole events: the server puts comments between them to keep a
/// silent connection alive.
inline Response event_stream(bool subscription = false) {
  return {200, {{"content-type", "text/event-stream"}, {"cache-control", "no-store"}}, subscription};
}

/// One server-sent event. `name` and `id` may be empty, and hold no line break.
inline std::string event_text(const Json& data, std::string_view name = {}, std::string_view id = {}) {
  return concat(name.empty() ? "" : concat("event: ", name, '\n'), id.empty() ? "" : concat("id: ", id, '\n'),
                "data: ", dump(data), "\n\n");
}

// Middleware.

/// `Result<Passage>(const Request&, Call&)` sees each request that has a route, as that route's caller. An
/// error refuses the request. Its descriptor may be a Middleware.
inline constexpr std::string_view middleware_kind = "middleware";

struct Middleware {
  std::string prefix = "/";
  int priority = 100;
  static constexpr auto fields =
      tenon::fields(field("prefix", &Middleware::prefix, "Only for the paths at or below this").defaulted(),
                    field("priority", &Middleware::priority, "Lower ones come first").defaulted());
};

struct Passage {
  Texts headers;
  std::optional<Json> context;
  std::optional<Response> response;
  static constexpr auto fields = tenon::fields(
      field("headers", &Passage::headers, "Added to the response").defaulted(),
      field("context", &Passage::context, "A JSON merge patch on the run context"),
      field("response", &Passage::response, "Answers in place of the route, with the result's bytes"));
};

// Sign-in.

/// `Result<std::optional<Identity>>(const Request&, Call&)`, before the body is read. Nothing means that the
/// request has no credentials of this adapter's, and the next is asked. Wrong ones are `unauthorized`.
inline constexpr std::string_view auth_adapter_kind = "authAdapter";

struct Identity {
  std::string id;
  std::string name;
  Audience role = Audience::agent;
  std::optional<Json> claims;
  static constexpr auto fields =
      tenon::fields(field("id", &Identity::id, "Stable, and unique among all adapters: key:ID").not_empty(),
                    field("name", &Identity::name, "For people").defaulted(),
                    field("role", &Identity::role, "The caller's audience: staff or agent"),
                    field("claims", &Identity::claims, "Whatever else the adapter knows"));
};

// Serving.

struct Listening {
  std::string address;
  std::vector<std::string> modules;
  bool anonymous = false;
  std::optional<std::string> key;
  static constexpr auto fields = tenon::fields(
      field("address", &Listening::address, "HOST:PORT. Port 0 takes a free one"),
      field("modules", &Listening::modules, "Serves only the routes of these").defaulted(),
      field("anonymous", &Listening::anonymous,
            "Asks nobody to sign in, and takes each caller for an agent. Only on loopback, and "
            "with `modules`"),
      field("key", &Listening::key, "A bearer token that signs in an agent, on this listener alone"));
};

/// For a verb of a module that requires `server`. It blocks until it is cancelled, and then drains. Once it
/// accepts connections it emits {"type": "listening", "url": "http://HOST:PORT"}. Routes are called beneath
/// it, so they get its run context, and never more rights than its caller has.
inline constexpr Service<Listening, void> listen{"server.listen", "Serves routes on an address"};

}  // namespace tenon::server
