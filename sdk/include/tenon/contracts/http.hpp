// The `http` module: one request, with its response buffered or streamed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tenon/link.hpp"
#include "tenon/support/streaming.hpp"

namespace tenon::http {

using Headers = std::map<std::string, std::string>;

/// Keeps a request to the public internet. Each hop's address is checked as it connects, also behind a proxy.
struct Reach {
  std::vector<std::string> allow_hosts;
  static constexpr auto fields = tenon::fields(
      field("allowHosts", &Reach::allow_hosts, "Allowed though not public: HOST, HOST:PORT or *.DOMAIN")
          .defaulted());
};

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  bool stream = false;
  bool decompress = true;
  std::optional<std::uint64_t> max_bytes;
  std::uint32_t max_redirects = 10;
  std::uint32_t connect_timeout_ms = 30'000;
  std::uint32_t stall_timeout_ms = 120'000;
  std::optional<std::uint32_t> timeout_ms;
  bool streamed_body = false;
  std::optional<std::uint64_t> body_bytes;
  std::optional<Reach> reach;
  bool same_origin = false;

  static constexpr auto fields = tenon::fields(
      field("method", &Request::method).defaulted(), field("url", &Request::url, "http or https"),
      field("headers", &Request::headers).defaulted(),
      field("reach", &Request::reach, "Without it, any address"),
      field("stream", &Request::stream, "Sends the response as events, and not as the reply's bytes"),
      field("decompress", &Request::decompress, "Asks for a compressed body, and decodes it"),
      field("maxBytes", &Request::max_bytes,
            "The largest body, after decompression: by default 64 MiB, or any size for a stream"),
      field("maxRedirects", &Request::max_redirects, "With 0, a redirect is the response")
          .at_most(50)
          .defaulted(),
      field("connectTimeoutMs", &Request::connect_timeout_ms, "For the name, the connection and TLS")
          .at_least(1)
          .defaulted(),
      field("stallTimeoutMs", &Request::stall_timeout_ms, "The longest wait for a byte, once connected")
          .at_least(1)
          .defaulted(),
      field("timeoutMs", &Request::timeout_ms, "For all of it, with redirects").at_least(1),
      field("streamedBody", &Request::streamed_body,
            "The body is the call's streamed input, and not its bytes"),
      field("bodyBytes", &Request::body_bytes, "The size of a streamed body. Without it, that goes in chunks")
          .at_most(1e15),
      field("sameOrigin", &Request::same_origin,
            "A redirect to another scheme, host or port is the response, with `next` and no body"));
};

struct Head {
  int status = 0;
  std::string url;
  Headers headers;
  std::optional<std::string> next;

  static constexpr auto fields = tenon::fields(
      field("status", &Head::status), field("url", &Head::url, "After redirects, without user and password"),
      field("headers", &Head::headers,
            "As sent, with names in lower case. Repeats are joined by commas, and cookies by newlines"),
      field("next", &Head::next, "With sameOrigin: the whole URL of the redirect that was not followed"));

  /// `name` is in lower case. A header that is absent is empty.
  std::string_view header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }
  bool ok() const { return status / 100 == 2; }
};

/// The reason of an error: an address, perhaps a redirect's, is outside the request's `reach`.
inline constexpr std::string_view address_out_of_reach = "out_of_reach";
/// The reason of an error: the body is larger than `maxBytes`.
inline constexpr std::string_view response_too_large = "response_too_large";

/// The request's bytes are its body. Any status is a result. The errors `unavailable` and `timeout` may
/// pass, and the others will not. A stream's events are {"type": "head"} with the members of Head, and then
/// {"type": "body"} with bytes. Its body is whole only if the call succeeds.
inline constexpr Service<Request, Head> request_service{"http.request", "Makes one HTTP request"};

struct Destination {
  std::string url;
  Reach reach;
  static constexpr auto fields =
      tenon::fields(field("url", &Destination::url), field("reach", &Destination::reach));
};

struct Judgement {
  bool allowed = false;
  std::string reason;
  std::optional<std::uint32_t> entry;
  bool is_http = true;
  std::string host;
  std::uint16_t port = 0;
  static constexpr auto fields =
      tenon::fields(field("allowed", &Judgement::allowed), field("reason", &Judgement::reason),
                    field("entry", &Judgement::entry, "The place in allowHosts that lists it"),
                    field("isHttp", &Judgement::is_http, "It is a valid http or https URL"),
                    field("host", &Judgement::host, "In lower case, without a dot at its end").defaulted(),
                    field("port", &Judgement::port).defaulted());
};

/// It contacts nothing, so a name that is allowed may still be refused for its address.
inline constexpr Service<Destination, Judgement> judge_url{"http.judge",
                                                           "Whether a URL's spelling is within reach"};

struct Response : Head {
  std::string body;
};

/// `http::fetch(call, {.url = "https://example.org/"})`
inline Result<Response> fetch(const Link& link, const Request& request, std::string_view body = {}) {
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(request_service.name),
                              .input = encode(request),
                              .bytes = body}));
  TENON_TRY(head, decode<Head>(std::move(reply.json)));
  return Response{std::move(head), std::move(reply.bytes)};
}

/// Sends a body of any size. `read` blocks for at least one byte, and gives 0 at the end.
inline Result<Response> upload(const Link& link, Request request,
                               std::function<Result<std::size_t>(std::span<char>)> read) {
  request.streamed_body = true;
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(request_service.name),
                              .input = encode(request),
                              .read = std::move(read)}));
  TENON_TRY(head, decode<Head>(std::move(reply.json)));
  return Response{std::move(head), std::move(reply.bytes)};
}

/// Any may be left out. An error from one ends the request, and becomes its outcome.
struct Receiver {
  std::function<Result<>(const Head&)> on_head;
  std::function<Result<>(std::string_view bytes)> on_body;
  /// Gets the id with which Link::cancel() ends the request from another thread.
  std::function<void(tenon_call)> on_start;
};

/// Hands over the response as it arrives. A slow receiver slows the server, and holds up no other request.
inline Result<Head> stream(const Link& link, Request request, const Receiver& receiver,
                           std::string_view body = {}) {
  request.stream = true;
  tenon::Request sent{
      .kind = "service", .name = std::string(request_service.name), .input = encode(request), .bytes = body};
  sent.on_start = receiver.on_start;
  const auto take = [&](const Json& event, std::string_view bytes) -> Result<> {
    const auto type = text_of(event, "type");
    if (type == "head" && receiver.on_head) return decode<Head>(event).and_then(receiver.on_head);
    if (type == "body" && receiver.on_body) return receiver.on_body(bytes);
    return {};
  };
  TENON_TRY(reply, tenon::detail::call_into(link, std::move(sent), take));
  return decode<Head>(std::move(reply.json));
}

}  // namespace tenon::http
