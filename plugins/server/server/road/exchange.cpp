#include "road/exchange.hpp"

#include "road/provenance.hpp"
#include "tenon/contracts/i18n.hpp"
#include "tenon/support/bearer.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/url.hpp"

namespace tenon::server {
namespace {

/// Its time does not tell where they differ.
bool is_same_secret(std::string_view given, std::string_view known) {
  unsigned difference = given.size() == known.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), known.size()); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ known[i]);
  return difference == 0;
}

/// With names in lower case. A module's text must not end a header and begin another.
Result<Texts> checked_headers(const Texts& headers, const Station& author) {
  Texts checked;
  for (const auto& [written, value] : headers) {
    auto name = lower_case(written);
    const auto breaks = [&](unsigned char letter) {
      return (letter < ' ' && letter != '\t' && (letter != '\n' || name != "set-cookie")) || letter == 0x7F;
    };
    if (name.empty() || url::encode(name) != name || std::ranges::any_of(value, breaks) ||
        name.size() + value.size() > (32U << 10)) {
      return fail(Code::internal, concat("module '", author.module, "' gave a header that cannot be sent"),
                  "Report this to its author.");
    }
    if (!has(std::array{"content-length", "transfer-encoding", "connection"}, name))
      checked[std::move(name)] = value;
  }
  return checked;
}

Result<Response> checked_head(Result<Response> head, const Station& author) {
  if (!head || head->status < 200 || head->status > 599) {
    return fail(Code::internal,
                concat("module '", author.module,
                       "' gave a wrong response: ", head ? "its status" : head.error().message),
                "Report this to its author.");
  }
  TENON_TRY(headers, checked_headers(head->headers, author));
  head->headers = std::move(headers);
  return head;
}

Answer without_route(const Request& request, const Match& match, bool from_allowed_site) {
  if (match.methods.empty()) {
    return refusal(
        {Code::not_found, concat("no route is at ", request.path), "/openapi.json lists the routes."});
  }
  const auto methods = join(match.methods, ", ");
  if (request.method == "OPTIONS" && from_allowed_site) {
    return {{204,
             {{"access-control-allow-methods", methods},
              {"access-control-allow-headers", std::string(request.header("access-control-request-headers"))},
              {"access-control-max-age", "600"}}}};
  }
  return refusal(
      {Code::validation, concat(request.path, " takes no ", request.method), concat("Use ", methods, '.')},
      405, {{"allow", methods}});
}

}  // namespace

std::optional<Answer> Exchange::screen(Request request, std::string_view own_address) {
  auto provenance = check_provenance(request, own_address, site_.settings);
  if (!provenance) return refusal(provenance.error());
  added_headers_ = std::move(*provenance);

  if (const auto mark = request.path.find('?'); mark != std::string::npos) {
    auto query = url::parse_query(std::string_view(request.path).substr(mark + 1));
    const auto is_text = [](const auto& pair) { return is_utf8(pair.first) && is_utf8(pair.second); };
    if (!query || !std::ranges::all_of(*query, is_text)) {
      return refusal({Code::validation, "the request's query is not valid",
                      "Percent-encode UTF-8, and give each name once."});
    }
    request.query = std::move(*query);
    request.path.resize(mark);
  }
  auto segments = segments_of(request.path);
  if (!segments) return refusal(segments.error());
  stations_ = site_.stations.current();
  Match match = stations_->router.match(request.method, *segments);
  if (match.endpoint == nullptr) return without_route(request, match, !added_headers_.empty());

  endpoint_ = match.endpoint;
  if (endpoint_->rules.streamed_body) intake = std::make_unique<Intake>([this] { outbox.admit(); });
  segments_ = std::move(*segments);
  request_ = std::move(request);
  request_.params = std::move(match.params);
  if (const auto wanted = request_.header("accept-language"); !wanted.empty())
    options_.context = Json{{i18n::locale_key, wanted.substr(0, 256)}};
  return std::nullopt;
}

std::uint64_t Exchange::body_limit() const {
  return endpoint_->rules.max_body_bytes.value_or(site_.settings.limits.body_bytes);
}

const std::string& Exchange::route() const {
  static const std::string none;
  return endpoint_ == nullptr ? none : endpoint_->name;
}

ThreadPool& Exchange::pool() const {
  return endpoint_->rules.brief ? site_.brief_handlers : site_.handlers;
}

void Exchange::admit() {
  pool().post([this, self = shared_from_this()] {
    auto refused = sign_in();
    refused ? outbox.answer(std::move(*refused)) : outbox.admit();
  });
}

void Exchange::respond(std::string body) {
  running_ = true;
  pool().post([this, self = shared_from_this(), body = std::move(body)] {
    auto answer = signed_in_ ? std::nullopt : sign_in();
    if (!answer) {
      auto passed = pass_middleware();
      answer = passed ? std::move(*passed) : refusal(passed.error());
    }
    if (!answer) return call_route(body);
    running_ = false;
    outbox.answer(std::move(*answer));
  });
}

void Exchange::cancel() {
  if (cancelled_.exchange(true)) return;
  if (const tenon_call current = current_call_)
    site_.cancellations.post([&call = site_.call, current] { call.cancel(current); });
}

tenon::Request Exchange::call_to(std::string_view kind, const Station& station) {
  tenon::Request call{
      .kind = std::string(kind), .name = station.name, .input = encode(request_), .options = options_};
  call.options.module = station.module;
  call.on_start = [this](tenon_call started) {
    current_call_ = started;
    if (cancelled_) site_.call.cancel(started);
  };
  // Whoever sits at the server's terminal did not make this request.
  call.on_question = [](const Json& /*question*/) -> std::optional<Result<Reply>> {
    return Result<Reply>(fail(Code::unavailable, "nobody is there to ask", "Run it at a terminal."));
  };
  return call;
}

Result<std::optional<Identity>> Exchange::identify() {
  if (endpoint_->rules.open || stations_->anonymous) return std::nullopt;
  const auto& own_key = stations_->own_key;
  if (own_key && is_same_secret(bearer_token(request_, "").value_or(""), *own_key))
    return Identity{"key:listener", "the listener's own key", Audience::agent};
  for (const Station& adapter : stations_->auth_adapters) {
    TENON_TRY(given, site_.call.call(call_to(auth_adapter_kind, adapter)));
    if (given.json.is_null()) continue;
    auto identity = decode<Identity>(std::move(given.json));
    if (identity && !identity->id.empty() && identity->role != Audience::all) return std::move(*identity);
    return fail(Code::internal, concat("module '", adapter.module, "' gave a wrong identity"),
                "Report this to its author.");
  }
  return fail(Code::unauthorized, "this route needs a signed-in caller",
              own_key ? "Send `Authorization: Bearer KEY`, with the key that the server printed at its start."
              : stations_->auth_adapters.empty()
                  ? "No module signs callers in. Switch the module `auth` on."
                  : "Send `Authorization: Bearer KEY`. On the server, `tenon auth key create` makes a key.");
}

std::optional<Answer> Exchange::sign_in() {
  const auto identity = identify();
  const bool known = identity && identity->has_value();
  if (const double wait = site_.rates.take(known ? "id " + (*identity)->id : "peer " + request_.peer);
      wait > 0) {
    const Limits& limits = site_.settings.limits;
    return refusal({Code::unavailable,
                    concat("too many requests: a caller may make ", limits.burst, " at once, and ",
                           dump(limits.requests_per_second), " a second"),
                    "Wait, or raise server.limits.burst or server.limits.requestsPerSecond."},
                   429, {{"retry-after", concat(static_cast<std::int64_t>(std::min(wait, 86400.0)) + 1)}});
  }
  if (!identity) return refusal(identity.error());
  if (known) {
    options_.caller->audience = (*identity)->role;
    options_.caller->identity = encode(**identity);
    request_.headers.erase("authorization");
  }
  signed_in_ = true;
  return std::nullopt;
}

Result<std::optional<Answer>> Exchange::pass_middleware() {
  for (const Checkpoint& checkpoint : stations_->middleware) {
    if (!checkpoint.covers(segments_)) continue;
    TENON_TRY(given, site_.call.call(call_to(middleware_kind, checkpoint)));
    auto passage = decode<Passage>(std::move(given.json));
    if (!passage) return fail(checked_head(fail(passage.error()), checkpoint).error());
    TENON_TRY(headers, checked_headers(passage->headers, checkpoint));
    added_headers_.merge(headers);
    if (passage->response) {
      TENON_TRY(head, checked_head(*passage->response, checkpoint));
      return Answer{std::move(head), std::move(given.bytes)};
    }
    if (passage->context && options_.context) options_.context->merge_patch(*passage->context);
    if (!options_.context) options_.context = std::move(passage->context);
  }
  return std::nullopt;
}

void Exchange::call_route(std::string_view body) {
  tenon::Request call = call_to(route_kind, *endpoint_);
  call.bytes = body;
  if (intake) {
    call.read = [this](std::span<char> buffer) { return intake->read(buffer); };
    call.close = [this] { intake->close(); };
  }
  call.on_event = [this](const Json& event, std::string_view bytes) { take_event(event, bytes); };
  // A stream may stay open for days, beside thousands.
  request_ = {};
  segments_ = {};
  handler_thread_ = std::this_thread::get_id();
  site_.call.start(std::move(call), [self = shared_from_this()](Result<Reply> outcome) {
    self->conclude(std::move(outcome));
  });
  handler_thread_ = std::thread::id();
}

Result<Response> Exchange::head_in(const Json& json) const {
  return checked_head(decode<Response>(json), *endpoint_);
}

void Exchange::take_event(const Json& event, std::string_view bytes) {
  const auto type = text_of(event, "type");
  if (type == "body") return outbox.write(bytes, handler_thread_ == std::this_thread::get_id());
  if (type != "head" && type != "response") return;
  auto head = head_in(event);
  if (head && type == "head") return outbox.begin(std::move(*head));
  if (head) return outbox.answer({std::move(*head), std::string(bytes)});
  outbox.answer(refusal(head.error()));
  site_.call.cancel(current_call_);
}

void Exchange::conclude(Result<Reply> outcome) {
  if (!outcome && outcome.error().code == Code::internal)
    site_.call.log_error(route(), ": ", outcome.error().message);
  auto head = outcome.and_then([&](const Reply& given) { return head_in(given.json); });
  running_ = false;
  if (outbox.end(outcome.has_value())) return;
  outbox.answer(head ? Answer{std::move(*head), std::move(outcome->bytes)} : refusal(head.error()));
}

}  // namespace tenon::server
