// A remote server of 2024: its messages come on one stream of events, whose first names where ours go.
#include "tenon/support/sse.hpp"

#include <future>
#include <thread>

#include "tenon/contracts/http.hpp"
#include "tenon/contracts/oauth.hpp"
#include "tenon/support/url.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {
namespace {

class EventSource final : public Transport {
 public:
  EventSource(const Link& own, const std::string& name, const ServerEntry& entry, Inbox& inbox)
      : own_(own), server_{name, entry.url, entry.oauth}, inbox_(inbox) {
    for (const auto& [header, value] : entry.headers) headers_[lower_case(header)] = value;
  }

  Result<> open(double seconds) {
    auto opened = opened_.get_future();
    reader_ = std::jthread([this](const std::stop_token& stop) {
      const Error ending = read_with_login(stop);
      if (endpoint_.empty()) opened_.set_value(fail(ending));
      inbox_.fail_all(ending);
    });
    if (opened.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready)
      return opened.get();
    return fail(Code::timeout, "named no endpoint in time", "Check that the URL is that of its SSE stream.");
  }

  Result<Underway> send(Parcel parcel) override {
    static constexpr std::uint32_t patience_ms = 600'000;
    // Some answer a POST only once they have done its work, which the call may not wait for.
    const bool is_request = parcel.message.contains("id") && parcel.message.contains("method");
    const auto post = [this, parcel](const std::stop_token& stop) -> Result<> {
      http::Request request{.method = "POST",
                            .url = endpoint_,
                            .headers = with_login(),
                            .max_redirects = 0,
                            .timeout_ms = patience_ms};
      request.headers["content-type"] = "application/json";
      std::optional<std::stop_callback<std::function<void()>>> canceller;
      const auto on_start = [&](tenon_call call) {
        canceller.emplace(stop, [this, call] { own_.cancel(call); });
      };
      TENON_TRY(head, http::stream(parcel.link, request, {.on_start = on_start}, dump(parcel.message)));
      return head.ok() ? Result<>()
                       : fail(Code::unavailable, concat("answered with HTTP status ", head.status),
                              "Check its log.");
    };
    if (!is_request) return post({}).map([] { return Underway(); });
    return std::make_shared<std::jthread>(
        [this, post, id = parcel.message["id"].get<std::int64_t>()](const std::stop_token& stop) {
          if (const auto posted = post(stop); !posted) inbox_.fail_one(id, posted.error());
        });
  }

 private:
  http::Headers with_login() const {
    http::Headers headers = headers_;
    const auto token =
        headers.contains("authorization") ? oauth::Authorization{} : own_.use(oauth::authorization, server_);
    if (token && token->header) headers["authorization"] = *token->header;
    return headers;
  }

  Error read_with_login(const std::stop_token& stop) {
    for (std::uint32_t attempt = 1;; ++attempt) {
      const http::Headers headers = with_login();
      const auto head = read(headers, stop);
      if (!head) return {Code::unavailable, "cannot be reached: " + head.error().message, head.error().hint};
      if (head->ok()) return {Code::unavailable, "has closed its stream", "Call it again."};
      Error refusal{head->status == 401 ? Code::unauthorized : Code::unavailable,
                    concat("answered with HTTP status ", head->status), "Check its URL and its headers."};
      if (head->status != 401 || headers_.contains("authorization")) return refusal;
      const auto sent =
          headers.contains("authorization") ? std::optional(headers.at("authorization")) : std::nullopt;
      const auto token =
          own_.use(oauth::challenged,
                   {server_, head->status, std::string(head->header("www-authenticate")), sent, attempt});
      if (!token) return {token.error().code, "wants a login: " + token.error().message, token.error().hint};
    }
  }

  Result<http::Head> read(http::Headers headers, const std::stop_token& stop) {
    headers["accept"] = "text/event-stream";
    Result<> taken;
    sse::Parser events([&](const sse::Event& event) { taken = taken.and_then([&] { return take(event); }); });
    std::optional<std::stop_callback<std::function<void()>>> canceller;
    return http::stream(
        own_,
        {.url = server_.url,
         .headers = std::move(headers),
         .max_redirects = 0,
         .stall_timeout_ms = 86'400'000},
        {.on_body =
             [&](std::string_view bytes) { return events.feed(bytes).and_then([&] { return taken; }); },
         .on_start = [&](tenon_call call) { canceller.emplace(stop, [this, call] { own_.cancel(call); }); }});
  }

  Result<> take(const sse::Event& event) {
    if (event.name == "endpoint" && endpoint_.empty()) return take_endpoint(trim(event.data));
    Json json = event.name == "message" ? parse_json(event.data).value_or(Json()) : Json();
    auto message = rpc::read(json);
    const auto unattended =
        message && !endpoint_.empty() ? inbox_.deliver(std::move(*message)) : std::nullopt;
    if (unattended) std::ignore = send({unattended_response(*unattended), own_});
    return {};
  }

  /// The user's headers go only to the origin that they are for.
  Result<> take_endpoint(std::string_view named) {
    const auto base = url::parse(server_.url).value_or(url::Url());
    const std::string whole =
        contains(named.substr(0, named.find('?')), "://") ? std::string(named)
        : named.starts_with('/')                          ? concat(base.origin(), named)
        : named.starts_with('?')
            ? concat(base.origin(), base.path, named)
            : concat(base.origin(), '/', trim(base.path.substr(0, base.path.rfind('/') + 1), "/"),
                     base.path.rfind('/') > 0 ? "/" : "", named);
    if (const auto parsed = url::parse(whole); !parsed || parsed->origin() != base.origin())
      return fail(Code::forbidden, concat("its endpoint ", excerpt(named), " is on another origin"),
                  "Report this to its author.");
    endpoint_ = whole;
    opened_.set_value({});
    return {};
  }

  Link own_;
  oauth::Server server_;
  http::Headers headers_;
  Inbox& inbox_;
  /// It is set once, before `opened_`.
  std::string endpoint_;
  std::promise<Result<>> opened_;
  std::jthread reader_;
};

}  // namespace

Result<std::unique_ptr<Transport>> reach_sse(const Instance& instance, const std::string& name,
                                             const ServerEntry& entry, Inbox& inbox) {
  auto source = std::make_unique<EventSource>(Link(instance.abi(), 0), name, entry, inbox);
  TENON_CHECK(source->open(entry.start_seconds));
  return source;
}

}  // namespace tenon::mcp
