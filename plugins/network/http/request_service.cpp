#include "request_service.hpp"

#include "exchange.hpp"
#include "headers.hpp"
#include "permits.hpp"
#include "reach.hpp"

namespace tenon::http {
namespace {

constexpr std::uint64_t default_buffer_limit = std::uint64_t{64} << 20;
/// Reading a redirect's body keeps its connection open, which is worth only so much.
constexpr std::uint64_t most_redirect_bytes = std::uint64_t{64} << 10;

bool is_redirect(const Head& head) {
  return has(std::array{301, 302, 303, 307, 308}, head.status) && !head.header("location").empty();
}

/// Turns `hop` into the request that a redirect asks for. libcurl's own following would send a header such
/// as x-api-key to any host.
Result<> follow(Hop& hop, const Head& redirect) {
  auto next = Address::parse(std::string(redirect.header("location")), &hop.address);
  if (!next) {
    return fail(Code::forbidden, concat(hop.address.origin, " redirects, but ", next.error().message),
                "Tell the server's owner, or use another address.");
  }
  if (hop.address.secure() && !next->secure()) {
    return fail(Code::forbidden, concat(hop.address.origin, " redirects to ", next->origin, ", without TLS"),
                "Ask for the http address itself, if you mean to use it.");
  }
  Request& request = hop.request;
  if (next->origin != hop.address.origin) {
    drop_credentials(request.headers);
    next->url = next->without_user;
  }
  if (redirect.status == 303 ? request.method != "HEAD" : redirect.status < 303 && request.method == "POST") {
    request.method = "GET";
    request.streamed_body = false;
    hop.body = {};
    drop_body_headers(request.headers);
  }
  if (request.streamed_body) {
    return fail(Code::conflict,
                concat(hop.address.origin, " redirects, and a streamed body cannot be sent again"),
                "Use the final address.");
  }
  hop.address = std::move(*next);
  return {};
}

/// Gives the caller any response but a redirect that is to be followed.
Result<Head> make_hop(Hop hop, const Caller& caller, Call& call) {
  TENON_CHECK(permit_hop(hop, caller, call));
  TENON_TRY(mask, reveal_secrets(hop, caller, call));
  const Request& request = hop.request;
  auto limit = request.max_bytes.value_or(request.stream ? UINT64_MAX : default_buffer_limit);
  Head head;
  bool passing = false;
  std::uint64_t size = 0;
  std::string body;

  const auto on_head = [&](const Head& received) -> Result<> {
    head = received;
    for (auto& [name, value] : head.headers) mask.hide(value);
    passing = request.max_redirects > 0 && is_redirect(head);
    if (passing) limit = most_redirect_bytes;
    if (passing || !request.stream) return {};
    Json event = encode(head);
    event["type"] = "head";
    call.emit(event);
    return {};
  };
  const Json body_event{{"type", "body"}};
  const auto on_body = [&](std::string_view bytes) -> Result<> {
    size += bytes.size();
    if (size > limit) {
      return fail({Code::validation,
                   concat("the response from ", hop.address.origin, " is larger than ", limit, " bytes"),
                   "Ask for less, or raise the limit.", ErrorDetail{std::string(response_too_large)}});
    }
    if (passing) return {};
    if (request.stream && mask.empty()) {
      call.emit(body_event, bytes);
    } else if (body += bytes; request.stream) {
      call.emit(body_event, mask.release(body));
    }
    return {};
  };
  // A redirect is whole with its head. A cancellation or a deadline also stops the next hop.
  if (const auto ended = exchange(hop, {on_head, on_body}, call); !passing) TENON_CHECK(ended);
  mask.hide(body);
  if (request.stream && !body.empty()) call.emit(body_event, std::exchange(body, {}));
  call.attach(std::move(body));
  return head;
}

Result<> keep_within(const Reach& reach, Hop& hop) {
  const Judgement judged = judge(hop.address, reach);
  if (!judged.allowed) return fail(Code::forbidden, judged.reason, "Use a public address.");
  hop.public_only = !judged.entry;
  TENON_TRY(pinned, hop.public_only ? address_for_proxy(hop.address) : std::nullopt);
  hop.pinned = pinned;
  return {};
}

Result<Judgement> judge_destination(const Destination& wanted, Call& /*call*/) {
  const auto address = Address::parse(wanted.url);
  if (!address) return Judgement{.reason = address.error().message, .is_http = false};
  Judgement judged = judge(*address, wanted.reach);
  judged.port = address->port_number();
  judged.host = trim(address->host, ".");
  return judged;
}

Result<Head> make_request(const Request& request, Call& call) {
  const Caller caller = call.info().caller;
  TENON_CHECK(check_method_and_headers(request));
  TENON_TRY(address, Address::parse(request.url));
  Hop hop{request, address, call.bytes()};
  if (request.timeout_ms) hop.deadline = Clock::now() + std::chrono::milliseconds(*request.timeout_ms);
  for (std::uint32_t followed = 0; followed <= request.max_redirects; ++followed) {
    if (request.reach) TENON_CHECK(keep_within(*request.reach, hop));
    TENON_TRY(head, make_hop(hop, caller, call));
    if (request.max_redirects == 0 || !is_redirect(head)) return head;
    TENON_CHECK(follow(hop, head));
    if (!request.same_origin || hop.address.origin == address.origin) continue;
    head.next = hop.address.url;
    return head;
  }
  return fail(Code::conflict,
              concat(address.origin, " redirects more than ", request.max_redirects, " times"),
              "Use the final address. The redirects may go in a circle.");
}

}  // namespace

void add_request_service(Module& module) {
  module.service(request_service, make_request);
  module.service(judge_url, judge_destination).read_only();
}

}  // namespace tenon::http
