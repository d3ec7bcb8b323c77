// Streamable HTTP: all revisions on /mcp.
#include "contributions.hpp"
#include "protocol/message_text.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/support/encoding.hpp"
#include "transports/http_door.hpp"

namespace tenon::mcp {
namespace {

constexpr const char* session_header = "mcp-session-id";
constexpr std::size_t longest_client_name = 256;

/// An HTTP response: one JSON message, or a stream once there is more to send than that.
class HttpReply {
 public:
  HttpReply(Pending call, bool subscription, server::Texts headers = {})
      : call_(std::move(call)), subscription_(subscription), headers_(std::move(headers)) {}

  void on_hang_up(std::function<void()> stop) { watch_ = call_->on_cancel(std::move(stop)); }

  void begin() {
    std::call_once(begun_, [this] {
      streaming_ = true;
      auto head = server::event_stream(subscription_);
      head.headers.insert(headers_.begin(), headers_.end());
      head.headers["x-accel-buffering"] = "no";
      server::begin(*call_, head);
    });
  }

  void send(const Json& message) {
    begin();
    server::send(*call_, concat("data: ", message_text(message), "\n\n"));
  }

  /// `response` is null where there is none.
  void finish(const Json& response, int status = 200) {
    if (streaming_ && !response.is_null()) send(response);
    call_->finish(Result<Reply>(response.is_null() || streaming_
                                    ? server::reply({202})
                                    : server::reply(json_head(status), message_text(response))));
  }

 private:
  server::Response json_head(int status) const {
    server::Response head{status, headers_};
    head.headers["content-type"] = "application/json";
    return head;
  }

  Pending call_;
  bool subscription_;
  server::Texts headers_;
  std::once_flag begun_;
  std::atomic<bool> streaming_ = false;
  CancelWatch watch_;
};

struct Refusal {
  int status;
  rpc::Fault fault;
};

template <class T = void>
using Admitted = tl::expected<T, Refusal>;

tl::unexpected<Refusal> turn_away(int status, int code, std::string message) {
  return tl::unexpected(Refusal{status, {code, std::move(message)}});
}

void send_refusal(Call& call, const Json& id, const Refusal& refusal) {
  call.finish(
      Result<Reply>(server::json_reply(rpc::response(id, tl::unexpected(refusal.fault)), refusal.status)));
}

int modern_status(const Json& response) {
  const Json& code = member(member(response, "error"), "code");
  if (code.is_null() || code == rpc::internal_error) return 200;
  return code == rpc::method_not_found ? 404 : 400;
}

/// A gateway may have decided by the headers, so they must say what the body does.
Admitted<> check_repeated(const server::Request& http, const rpc::Message& request, Endpoint& endpoint,
                          const Rights& rights) {
  Mirrors mirrors;
  if (const auto catalog =
          request.method == "tools/call" ? endpoint.catalogs.of(rights).value_or(nullptr) : nullptr) {
    if (const auto tool = catalog->tools.find(text_of(request.params, "name")); tool != catalog->tools.end())
      mirrors = mirrors_of(tool->second.listed["inputSchema"]).value_or(Mirrors());
  }
  auto expected = repeated_in_headers(request.method, request.params, mirrors);
  if (const Json& revision = member(member(request.params, "_meta"), revision_key); revision.is_string())
    expected["mcp-protocol-version"] = revision;
  for (const auto& [name, value] : expected) {
    const auto sent = http.header(name);
    const bool may_wrap = name == "mcp-name" || mirrors.contains(name);
    if (http.headers.contains(name) &&
        (sent == header_value(value) || (may_wrap && sent == wrapped_header_value(value))))
      continue;
    return turn_away(400, header_mismatch,
                     concat("the header ", name, " must be '", header_value(value), "', as the body says"));
  }
  for (const auto& [name, path] : mirrors) {
    if (http.headers.contains(name) && !expected.contains(name))
      return turn_away(400, header_mismatch,
                       concat("the header ", name, " repeats an argument that the body lacks"));
  }
  return {};
}

Admitted<std::shared_ptr<Peer>> session_of(const server::Request& http, HttpDoor& door,
                                           const Rights& rights) {
  const auto revision = http.header("mcp-protocol-version");
  if (!revision.empty() && !has(legacy_revisions, revision))
    return turn_away(400, rpc::invalid_params,
                     concat("a session cannot have the revision ", revision, ", and the request has no ",
                            revision_key, " in _meta"));
  const auto id = http.header(session_header);
  if (id.empty())
    return turn_away(400, rpc::invalid_request,
                     "the header Mcp-Session-Id is missing. Send `initialize` first.");
  if (auto peer = door.find_session(id, rights)) return peer;
  return turn_away(404, rpc::invalid_request, "that session has ended. Send `initialize` again.");
}

Admitted<> take_posted(const server::Request& http, Json& body, const Pending& call, Endpoint& endpoint) {
  auto message = rpc::read(body);
  if (!message) return tl::unexpected(Refusal{400, message.error()});
  auto& door = call->state<HttpDoor>();
  const auto rights = std::make_shared<Rights>(call->info());
  const bool modern = claims_modern(*message) ||
                      (!message->is_request() && http.header("mcp-protocol-version") == modern_revision);
  server::Texts headers;
  Admitted<std::shared_ptr<Peer>> peer = std::make_shared<Peer>();
  if (modern && message->is_request()) {
    if (auto checked = check_repeated(http, *message, endpoint, *rights); !checked) return checked;
    // This revision has no sessions, so its key and its name are all that tell one client from another.
    const Json& client = member(member(message->params, "_meta"), client_key);
    door.assign(*rights,
                dump({rights->principal, utf8_prefix(text_of(client, "name"), longest_client_name)}));
  } else if (message->is_request() && message->method == "initialize") {
    std::tie(headers[session_header], *peer) = door.open_session(*rights);
    door.assign(*rights, headers[session_header]);
  } else if (!modern) {
    peer = session_of(http, door, *rights);
    if (!peer) return tl::unexpected(peer.error());
    door.assign(*rights, std::string(http.header(session_header)));
  }
  const auto reply =
      std::make_shared<HttpReply>(call, message->method == "subscriptions/listen", std::move(headers));
  if (!message->is_request()) {
    Endpoint::take(**peer, std::move(*message));
    reply->finish({});
    return {};
  }
  const auto exchange =
      std::make_shared<Exchange>(*peer, rights, std::move(*message),
                                 Outlet{[reply](const Json& sent) { reply->send(sent); },
                                        [reply, modern](const Json& response) {
                                          reply->finish(response, modern ? modern_status(response) : 200);
                                        }});
  // No stream can be resumed, so nobody is left to take the result.
  reply->on_hang_up([weak = std::weak_ptr(exchange)] {
    if (const auto abandoned = weak.lock()) abandoned->cancel();
  });
  if (auto work = endpoint.take(exchange)) endpoint.workers.post(std::move(work));
  return {};
}

void post_message(const server::Request& http, const Pending& call) {
  // A page of another site can send other types without asking first.
  if (!lower_case(http.header("content-type")).starts_with("application/json"))
    return send_refusal(*call, {},
                        {415, {rpc::invalid_request, "the Content-Type must be application/json"}});
  auto body = parse_json(call->bytes(), "body");
  if (!body) return send_refusal(*call, {}, {400, {rpc::parse_error, body.error().message}});
  const auto endpoint = call->state<HttpDoor>().endpoint();
  if (!endpoint) return call->finish(endpoint.error());
  if (const auto taken = take_posted(http, *body, call, **endpoint); !taken)
    send_refusal(*call, rpc::id_in(*body), taken.error());
}

/// Null once the request is refused.
std::shared_ptr<Peer> named_session(const server::Request& http, Call& call) {
  if (http.header(session_header).empty()) {
    call.finish(Result<Reply>(server::reply({405, {{"allow", "POST"}}})));
    return nullptr;
  }
  const auto peer = session_of(http, call.state<HttpDoor>(), Rights(call.info()));
  if (!peer) send_refusal(call, {}, peer.error());
  return peer.value_or(nullptr);
}

void open_stream(const server::Request& http, const Pending& call) {
  const auto peer = named_session(http, *call);
  if (!peer) return;
  const auto reply = std::make_shared<HttpReply>(call, true);
  const auto hang_up = [weak = std::weak_ptr(reply), listening = std::weak_ptr(peer->listener)] {
    const auto ended = weak.lock();
    if (!ended) return;
    if (const auto listener = listening.lock()) {
      const std::scoped_lock lock(listener->mutex);
      listener->notify = nullptr;
    }
    ended->finish({});
  };
  call->state<HttpDoor>().set_stream(http.header(session_header), hang_up);
  reply->begin();
  {
    const std::scoped_lock lock(peer->listener->mutex);
    peer->listener->notify = [reply](const std::string& method, Json params) {
      reply->send(rpc::notification(method, std::move(params)));
    };
  }
  reply->on_hang_up(hang_up);
}

void end_session(const server::Request& http, const Pending& call) {
  if (!named_session(http, *call)) return;
  call->state<HttpDoor>().close_session(http.header(session_header));
  call->finish(Result<Reply>(server::reply({204})));
}

}  // namespace

void add_routes(Module& module) {
  module.state<HttpDoor>();
  module.service(anchor_service,
                 [](const Nothing&, const Pending& call) { call->state<HttpDoor>().hold(call); });
  server::route(module, "POST /mcp", {.description = "MCP over Streamable HTTP"}, post_message);
  server::route(module, "GET /mcp", {.description = "The notifications of an MCP session"}, open_stream);
  server::route(module, "DELETE /mcp", {.description = "Ends an MCP session"}, end_session);
}

}  // namespace tenon::mcp
