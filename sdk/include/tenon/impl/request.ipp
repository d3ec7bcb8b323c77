// The bodies of request.hpp.
#pragma once

#include "tenon/request.hpp"

namespace tenon {

Result<Reply> detail::to_reply(tenon_status status, const tenon_payload& payload) {
  auto json = payload.json.size == 0 ? Result<Json>() : parse_json(from_abi(payload.json), "result");
  if (!json) return fail(Code::internal, json.error().message, "Report this to the module's author.");
  if (status < 0) return fail(error_from_json(*json));
  return Reply{std::move(*json), std::string(from_abi(payload.bytes)), static_cast<std::uint8_t>(status)};
}

void detail::finish_sink(const tenon_sink& sink, const Result<Reply>& outcome) {
  send_outcome(outcome, [&](tenon_status status, const tenon_payload* payload) {
    sink.finish(sink.context, status, payload);
  });
}

tenon_sink detail::sink_into(Result<Reply>& outcome) {
  return {sizeof(tenon_sink), &outcome, [](void* context, tenon_status status, const tenon_payload* payload) {
            *static_cast<Result<Reply>*>(context) = to_reply(status, *payload);
          }};
}

namespace detail {

/// Carries a Request's callbacks across the ABI. It deletes itself when the call ends.
class Outgoing {
 public:
  using Done = std::function<void(Result<Reply>)>;
  using Entry = void (*)(const tenon_host*, tenon_call, const tenon_request*, const tenon_sink*);

  static void send(const tenon_host* host, Entry entry, tenon_call parent, Request request, Done done) {
    // The call may end, and delete its Outgoing, while the host still reads the request.
    const std::string kind = std::move(request.kind);
    const std::string name = std::move(request.name);
    // As a tree it takes ten times the memory, which the callee needs.
    const std::string input = dump(std::exchange(request.input, Json()));
    const std::string options = request.options.empty() ? std::string() : dump(encode(request.options));
    auto* self = new Outgoing(host, std::move(request), std::move(done));
    const Request& kept = self->request_;
    const tenon_source source{sizeof(tenon_source), self, read, close};
    const tenon_request sent{sizeof(tenon_request),
                             kept.wants_text ? TENON_WANTS_TEXT : 0U,
                             to_abi(kind),
                             to_abi(name),
                             {to_abi(input), to_abi(kept.bytes)},
                             to_abi(options),
                             kept.read ? &source : nullptr};
    const tenon_sink sink{sizeof(tenon_sink),
                          self,
                          finish,
                          kept.on_event ? event : nullptr,
                          kept.on_start ? started : nullptr,
                          kept.on_question ? answer : nullptr};
    entry(host, parent, &sent, &sink);
  }

 private:
  Outgoing(const tenon_host* host, Request request, Done done)
      : host_(host), request_(std::move(request)), done_(std::move(done)) {}

  /// No exception may cross the ABI, and a callback has nobody to return one to.
  template <class Body>
  static void shielded(void* context, Body&& body) {
    auto& self = *static_cast<Outgoing*>(context);
    try {
      body(self);
    } catch (...) {
      self.host_->log(self.host_, TENON_LOG_ERROR, to_abi(current_error().message));
    }
  }

  static void finish(void* context, tenon_status status, const tenon_payload* payload) {
    shielded(context, [&](Outgoing& self) { self.done_(to_reply(status, *payload)); });
    delete static_cast<Outgoing*>(context);
  }
  static void event(void* context, const tenon_payload* payload) {
    shielded(context, [&](Outgoing& self) {
      self.request_.on_event(parse_json(from_abi(payload->json)).value_or(Json()), from_abi(payload->bytes));
    });
  }
  static void started(void* context, tenon_call call) {
    shielded(context, [&](Outgoing& self) { self.request_.on_start(call); });
  }
  static int answer(void* context, const tenon_payload* question, const tenon_sink* reply) {
    std::optional<Result<Reply>> given;
    try {
      given = static_cast<Outgoing*>(context)->request_.on_question(
          parse_json(from_abi(question->json)).value_or(Json()));
    } catch (...) {
      given = fail(current_error());
    }
    if (given) finish_sink(*reply, *given);
    return given ? 1 : 0;
  }
  static std::int64_t read(void* context, char* buffer, std::size_t capacity) {
    std::int64_t count = -1;
    shielded(context, [&](Outgoing& self) {
      if (const auto got = self.request_.read({buffer, capacity})) count = static_cast<std::int64_t>(*got);
    });
    return count;
  }
  static void close(void* context) {
    shielded(context, [](Outgoing& self) {
      if (self.request_.close) self.request_.close();
    });
  }

  const tenon_host* host_;
  Request request_;
  Done done_;
};

}  // namespace detail

}  // namespace tenon
