// A remote server: Streamable HTTP, with or without a session.
#include <future>
#include <thread>

#include "tenon/contracts/http.hpp"
#include "tenon/contracts/oauth.hpp"
#include "tenon/support/sse.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds usual_retry = 1s;
constexpr int most_idle_resumptions = 3;

/// False once it is stopped.
bool pause_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex unused;
  std::unique_lock lock(unused);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

/// What has come for one request, over however many connections.
struct Reception {
  std::int64_t about = 0;
  std::atomic<bool> answered = false;
  std::string last_event;
  std::chrono::milliseconds retry = usual_retry;
  std::function<void()> on_head;
};

class Remote final : public Transport {
 public:
  Remote(const Link& own, const std::string& name, const ServerEntry& entry, Inbox& inbox)
      : own_(own), server_{name, entry.url, entry.oauth}, inbox_(inbox) {
    for (const auto& [header, value] : entry.headers) headers_[lower_case(header)] = value;
  }

  ~Remote() override {
    listener_ = {};
    if (session_.empty()) return;
    Reception ignored;
    std::ignore = transfer(own_, prepared("DELETE", Clock::now() + 1s), {}, ignored, {});
  }

  Result<Underway> send(Parcel parcel) override {
    {
      const std::scoped_lock lock(mutex_);
      revision_ = parcel.revision;
    }
    if (!parcel.message.contains("method") || !parcel.message.contains("id")) {
      TENON_CHECK(post_alone(parcel.link, parcel.message, parcel.until));
      return nullptr;
    }
    auto carrier = std::make_shared<Carrier>();
    carrier->reception.about = parcel.message["id"];
    carrier->thread =
        std::jthread([this, &it = *carrier, parcel = std::move(parcel)](const std::stop_token& stop) {
          if (auto carried = carry(parcel, it.reception, stop); !carried)
            inbox_.fail_one(it.reception.about, carried.error());
          it.done.set_value();
        });
    return carrier;
  }

  void listen() override {
    std::call_once(listening_, [this] {
      auto promise = std::make_unique<std::promise<void>>();
      const auto ready = promise->get_future();  // Dropping the promise ends the wait.
      listener_ = std::jthread([this, opened = std::move(promise)](const std::stop_token& stop) mutable {
        Reception reception{.on_head = [&] { opened.reset(); }};
        while (open_stream(own_, reception, stop) && pause_for(std::max(reception.retry, 100ms), stop)) {
        }
        opened.reset();
      });
      ready.wait_for(1s);
    });
  }

 private:
  struct Carrier {
    Reception reception;
    std::promise<void> done;
    std::jthread thread;

    Carrier() = default;
    Carrier(const Carrier&) = delete;
    Carrier& operator=(const Carrier&) = delete;
    /// A stream that ends by itself leaves its connection for the next request.
    ~Carrier() {
      if (reception.answered) done.get_future().wait_for(20ms);
    }
  };

  http::Request prepared(const char* method, std::optional<Clock::time_point> until = {}) {
    // A redirect would take the user's headers, or change the method, without a word.
    http::Request request{.method = method, .url = server_.url, .headers = headers_, .max_redirects = 0};
    request.stall_timeout_ms = 86'400'000;
    if (until) request.timeout_ms = std::max<std::int64_t>(1, (*until - Clock::now()) / 1ms);
    request.headers["accept"] =
        request.method == "GET" ? "text/event-stream" : "application/json, text/event-stream";
    if (request.method == "POST") request.headers["content-type"] = "application/json";
    const std::scoped_lock lock(mutex_);
    if (!revision_.empty()) request.headers["mcp-protocol-version"] = revision_;
    if (!session_.empty()) request.headers["mcp-session-id"] = session_;
    return request;
  }

  Result<> post_alone(const Link& link, const Json& message, Clock::time_point until) {
    Reception ignored;
    TENON_TRY(response, transfer(link, prepared("POST", until), dump(message), ignored, {}));
    if (!response.ok()) return fail(Code::unavailable, status_text(response), "Check its log.");
    return {};
  }

  static std::string status_text(const http::Response& response) {
    const auto moved = response.header("location");
    return concat("answered with HTTP status ", response.status, moved.empty() ? "" : ", and points to ",
                  excerpt(moved), trim(response.body).empty() ? "" : ": ", excerpt(response.body));
  }

  Result<> carry(const Parcel& parcel, Reception& reception, const std::stop_token& stop) {
    auto request = prepared("POST");
    const auto method = text_of(parcel.message, "method");
    const bool modern = parcel.revision == modern_revision;
    if (modern) {
      for (const auto& [name, value] : repeated_in_headers(method, parcel.message["params"], parcel.mirrors))
        request.headers[name] = header_value(value);
    }
    const auto response =
        transfer(parcel.link, request, dump(parcel.message), reception, stop, method == "initialize");
    if (response && response->status == 404 && request.headers.contains("mcp-session-id")) {
      inbox_.deliver({.id = reception.about, .outcome = rpc::refuse(session_lost, "has ended the session")});
      return {};
    }
    if (response && !trim(response->body).empty()) take_text(response->body, reception, !response->ok());
    if (response && !response->ok() && !reception.answered)
      inbox_.deliver({.id = reception.about,
                      .outcome = rpc::refuse(refused_over_http, status_text(*response), response->status)});
    // Some say this of a session that they have forgotten. The next call then opens another.
    if (response && response->status == 400 && request.headers.contains("mcp-session-id"))
      inbox_.fail_all({Code::unavailable, status_text(*response), "Call it again."});

    // A legacy server may close the stream, and have us come back for the rest.
    for (int idle = 0;
         !modern && !reception.answered && !reception.last_event.empty() && idle < most_idle_resumptions;) {
      if (!pause_for(reception.retry, stop)) break;
      idle = open_stream(parcel.link, reception, stop) ? 0 : idle + 1;
    }
    TENON_CHECK(response);
    return fail(Code::unavailable,
                concat("ended its answer without a response", response->body.empty() ? "" : ": ",
                       excerpt(response->body)),
                "Check that the URL is that of its MCP endpoint.");
  }

  /// Whether there was a stream, and it ended in good order.
  bool open_stream(const Link& link, Reception& reception, const std::stop_token& stop) {
    auto request = prepared("GET");
    if (!reception.last_event.empty()) request.headers["last-event-id"] = reception.last_event;
    const auto response = transfer(link, request, {}, reception, stop);
    return response && is_stream(*response);
  }

  static bool is_stream(const http::Head& head) {
    return head.ok() && lower_case(head.header("content-type")).starts_with("text/event-stream");
  }

  /// The error in a refusal is for our request, whatever id it has.
  void take_text(std::string_view text, Reception& reception, bool refusal = false) {
    Json json = parse_json(text).value_or(Json());
    auto message = rpc::read(json);
    if (!message) return;
    if (message->is_response() && (refusal || message->id.is_null())) message->id = reception.about;
    if (message->is_response() && message->id == reception.about) reception.answered = true;
    if (const auto unattended = inbox_.deliver(std::move(*message), reception.about))
      std::ignore = post_alone(own_, unattended_response(*unattended), Clock::now() + 2s);
  }

  /// One request, repeated for as long as OAuth has a better token.
  Result<http::Response> transfer(const Link& link, http::Request request, std::string_view body,
                                  Reception& reception, const std::stop_token& stop,
                                  bool opens_session = false) {
    const bool own_key = headers_.contains("authorization");
    auto token = own_key ? oauth::Authorization{} : link.use(oauth::authorization, server_);
    const bool has_oauth = !own_key && (token || token.error().code == Code::unauthorized);
    for (std::uint32_t attempt = 1;; ++attempt) {
      if (token && token->header) request.headers["authorization"] = *token->header;
      TENON_TRY(response, transfer_once(link, request, body, reception, stop, opens_session));
      const std::string challenge(response.header("www-authenticate"));
      if (response.status != 401 && (response.status != 403 || challenge.empty())) return std::move(response);
      // Only a request is worth a login.
      if (!has_oauth || reception.about == 0) {
        return fail(Code::unauthorized, status_text(response),
                    own_key ? "Check the Authorization header in its entry."
                            : "Give it a key under `headers`, or switch the module 'oauth' on.");
      }
      token = link.use(oauth::challenged,
                       {server_, response.status, challenge, token ? token->header : std::nullopt, attempt});
      if (!token)
        return fail(token.error().code, "wants a login: " + token.error().message, token.error().hint);
    }
  }

  /// The events of a stream go to the inbox. Any other body is in the response.
  Result<http::Response> transfer_once(const Link& link, const http::Request& request, std::string_view body,
                                       Reception& reception, const std::stop_token& stop,
                                       bool opens_session) {
    http::Response response;
    sse::Parser events([&](const sse::Event& event) {
      if (event.name == "message") take_text(event.data, reception);
    });
    std::optional<std::stop_callback<std::function<void()>>> canceller;
    const http::Receiver receiver{
        .on_head = [&](const http::Head& head) -> Result<> {
          static_cast<http::Head&>(response) = head;
          if (reception.on_head) reception.on_head();
          const std::scoped_lock lock(mutex_);
          if (opens_session && head.ok()) session_ = head.header("mcp-session-id");
          return {};
        },
        .on_body = [&](std::string_view bytes) -> Result<> {
          if (is_stream(response)) return events.feed(bytes);
          response.body += bytes;
          if (response.body.size() > max_json_bytes)
            return fail(Code::unavailable, "its answer is larger than 64 MiB");
          return {};
        },
        .on_start = [&](tenon_call call) { canceller.emplace(stop, [&link, call] { link.cancel(call); }); }};
    const auto head = http::stream(link, request, receiver, body);
    if (!events.last_id().empty()) reception.last_event = events.last_id();
    if (events.retry_ms()) reception.retry = std::chrono::milliseconds(*events.retry_ms());
    if (!head)
      return fail(head.error().code == Code::cancelled ? Code::cancelled : Code::unavailable,
                  "cannot be reached: " + head.error().message, head.error().hint);
    return response;
  }

  Link own_;
  oauth::Server server_;
  http::Headers headers_;
  Inbox& inbox_;
  std::mutex mutex_;
  std::string revision_;
  std::string session_;
  std::once_flag listening_;
  std::jthread listener_;
};

}  // namespace

Result<std::unique_ptr<Transport>> reach_url(const Instance& instance, const std::string& name,
                                             const ServerEntry& entry, Inbox& inbox) {
  return std::make_unique<Remote>(Link(instance.abi(), 0), name, entry, inbox);
}

}  // namespace tenon::mcp
