#include "forwarding.hpp"

#include <future>

#include "wire/relay.hpp"

namespace tenon::network {

void send_error(Stream& inner, const Error& error) {
  const auto body =
      concat("tenon: ", error.message, '\n', error.hint.empty() ? "" : concat("hint: ", error.hint, '\n'));
  Head head{.status = 502,
            .reason = "Tenon cannot reach it",
            .fields = {{"Content-Type", "text/plain; charset=utf-8"}},
            .length = body.size()};
  if (error.code == Code::forbidden) std::tie(head.status, head.reason) = std::pair(403, "Refused by Tenon");
  if (error.code == Code::validation) std::tie(head.status, head.reason) = std::pair(400, "Bad Request");
  std::ignore = inner.write(head.text() + body);
  inner.finish();
}

/// A server that hosts many names would give the secret to another's owner.
Result<> Forwarder::check_host(const Head& request) const {
  const auto named = url::parse_authority(request.value_of("host"));
  const Destination& to = outer_.to;
  if (named && trim(named->host, ".") == trim(to.host, ".") && named->port.value_or(to.port) == to.port &&
      (request.target.starts_with('/') || request.target == "*"))
    return {};
  return fail(Code::forbidden, concat("a request in the tunnel to ", name_of(to), " names another host"),
              "Connect to that host itself.");
}

Result<> Forwarder::aim(Head& request) {
  if (tunnelled_)
    return check_host(request).or_else([&](const Error& error) { client_.report(outer_.to, fail(error)); });
  const auto url = url::parse(request.target);
  if (!url || url->port == 0)
    return fail(Code::validation, "this is a proxy, so a request needs a whole URL");
  const Destination to{url->host, url->effective_port()};
  const bool reusable = outer_.stream && outer_.to.host == to.host && outer_.to.port == to.port &&
                        outer_.stream->is_secure() == url->secure && !outer_.stream->has_news();
  if (!reusable) {
    TENON_TRY(reached, reach(client_, to, !url->secure));
    outer_ = std::move(reached);
    // Some clients leave TLS to their proxy.
    if (url->secure) TENON_CHECK(outer_.stream->start_tls(client_of(to.host)));
    secrets_ = secrets::Exchanger(client_.values_for(to, url->secure));
  }
  const std::string port = url->port ? concat(':', *url->port) : "";
  const auto path =
      concat(url->path.empty() ? "/" : url->path, contains(request.target, "?") ? "?" : "", url->query);
  request.target = outer_.proxy_authorization ? concat("http://", outer_.pinned_host, port, path) : path;
  request.erase("host");
  request.fields.emplace(request.fields.begin(), "Host", url->host + port);
  if (!outer_.proxy_authorization.value_or("").empty())
    request.fields.emplace_back("Proxy-Authorization", *outer_.proxy_authorization);
  return {};
}

Result<> Forwarder::pass_body(MessageReader& reader, const Head& head, Stream& from, Stream& to,
                              bool masked) {
  if (!head.has_body) return {};
  if (head.length && !head.chunked && !masked) return relay(from, to, *head.length);
  std::string pending;
  for (bool last = false; !last;) {
    TENON_TRY(piece, reader.read_body());
    last = piece.empty();
    pending += piece;
    const std::string ready = masked && !last ? secrets_.release(pending) : std::exchange(pending, {});
    if (!ready.empty()) TENON_CHECK(to.write(head.chunked ? as_chunk(ready) : ready));
  }
  return head.chunked ? to.write(as_chunk("")) : Result<>();
}

Result<bool> Forwarder::pass_response(const Head& request) {
  Stream& outer = *outer_.stream;
  while (true) {
    MessageReader reader(outer, request.method == "HEAD" ? MessageReader::Kind::response_without_body
                                                         : MessageReader::Kind::response);
    TENON_TRY(head, reader.read_head().map_error([](const Error& error) {
      return Error{Code::unavailable, "the response cannot be read: " + error.message};
    }));
    // The client takes this for an idle connection that was closed, and tries again if that is safe.
    if (!head) return false;
    if (head->status / 100 == 1 && head->status != 101) continue;
    const bool masked = !secrets_.empty();
    if (const auto coding = lower_case(head->value_of("content-encoding"));
        masked && head->has_body && !coding.empty() && coding != "identity")
      return fail(Code::unavailable, "the response is compressed, so a secret in it could not be masked");
    // The client's proxy is the broker, which has no password to ask for.
    if (head->status == 407) return fail(Code::unavailable, "the user's proxy wants a password");
    const bool stays_open = head->keeps_alive;
    head->keeps_alive = stays_open && request.keeps_alive;
    std::string text = head->text();
    secrets_.hide(text);
    may_answer_ = false;
    TENON_CHECK(inner_.write(text));
    if (head->status == 101)
      return tunnel(inner_, outer, masked ? &secrets_ : nullptr).map([] { return false; });
    TENON_CHECK(pass_body(reader, *head, outer, inner_, masked));
    return head->keeps_alive;
  }
}

Result<bool> Forwarder::exchange_at_once(const std::function<Result<>()>& send, const Head& request) {
  auto upload = std::async(std::launch::async, [&] {
    auto sent = send();
    if (!sent) ::shutdown(outer_.stream->descriptor(), SHUT_WR);
    return sent;
  });
  auto goes_on = pass_response(request);
  if (!goes_on || may_answer_) ::shutdown(inner_.descriptor(), SHUT_RD);
  const auto sent = upload.get();
  if (sent) return goes_on;
  return may_answer_ ? fail(sent.error()) : Result<bool>(false);
}

Result<bool> Forwarder::exchange(MessageReader& reader, Head request) {
  TENON_CHECK(aim(request));
  if (!secrets_.empty()) {
    // What comes back must be whole and readable, or an echo of a secret could not be masked.
    for (const char* name : {"accept-encoding", "range", "sec-websocket-extensions"}) request.erase(name);
    for (auto& [name, value] : request.fields) secrets_.reveal(value);
    request.fields.emplace_back("Accept-Encoding", "identity");
  }
  if (lower_case(request.value_of("expect")) == "100-continue") {
    request.erase("expect");
    TENON_CHECK(inner_.write("HTTP/1.1 100 Continue\r\n\r\n"));
  }
  constexpr std::uint64_t buffered_bytes = 32 << 10;
  const auto send = [&] {
    return outer_.stream->write(request.text()).and_then([&] {
      return pass_body(reader, request, inner_, *outer_.stream, false);
    });
  };
  if (request.chunked || request.length.value_or(0) > buffered_bytes) return exchange_at_once(send, request);
  const auto sent = send();
  // A server may answer and close before it has read all of an upload.
  if (!sent && !outer_.stream->has_news()) return fail(sent.error());
  if (!sent) request.keeps_alive = false;
  return pass_response(request);
}

std::optional<Head> Forwarder::serve() {
  while (true) {
    MessageReader reader(inner_, MessageReader::Kind::request);
    may_answer_ = true;
    auto request = reader.read_head();
    if (request && (!*request || ((*request)->method == "CONNECT" && !tunnelled_)))
      return std::move(*request);
    const auto goes_on =
        request.and_then([&](std::optional<Head>& head) { return exchange(reader, std::move(*head)); });
    if (!goes_on && may_answer_) send_error(inner_, goes_on.error());
    if (goes_on && !*goes_on) inner_.finish();
    if (!goes_on.value_or(false)) return std::nullopt;
  }
}

}  // namespace tenon::network
