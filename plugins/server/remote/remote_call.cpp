#include "remote_call.hpp"

#include <thread>

#include "tenon/contracts/host.hpp"
#include "tenon/support/sse.hpp"
#include "tenon/support/url.hpp"

namespace tenon::remote {
namespace {

Result<Reply> read_some_input(const Call& call) {
  std::string bytes(std::size_t{256} << 10, '\0');
  TENON_TRY(count, call.read(bytes));
  bytes.resize(count);
  return Reply{.bytes = std::move(bytes)};
}

/// The local host's own rules say whether that takes a prompt.
Result<Reply> seek_approval(const Call& call, const api::Asked& asked) {
  const Json& question = asked.question;
  const auto reason = text_of(question, "reason");
  Json details = member(question, "details").is_object() ? question["details"] : Json::object();
  if (!details.contains("preview")) details["preview"] = dump(member(question, "input"), 2);
  const auto approved =
      call.use(host::approve, {concat("on the server, the ", text_of(question, "kind"), " '",
                                      text_of(question, "name"), "'", reason.empty() ? "" : ": ", reason),
                               std::move(details), !asked.covered});
  if (approved || approved.error().code == Code::forbidden)
    return Reply{{{"approved", approved.has_value()}}};
  return fail(Code::unavailable, "nobody is there to ask", "Run it at a terminal.");
}

class RemoteCall {
 public:
  RemoteCall(const Peer& peer, Call& call) : peer_(peer), call_(call) {}

  Result<Reply> make(const api::Dispatch& wanted) {
    http::Request request = peer_.request("POST", "/v1/dispatch");
    request.headers["Accept"] = "text/event-stream";
    // Until its first event a call sends nothing, however long it works.
    request.stall_timeout_ms = std::numeric_limits<std::int32_t>::max();
    sse::Parser events([this](const sse::Event& event) { note(take(event)); });
    bool streams = false;
    std::string refusal;
    const http::Receiver receiver{.on_head = [&](const http::Head& head) -> Result<> {
                                    streams = head.ok() &&
                                              head.header("content-type").starts_with("text/event-stream");
                                    return {};
                                  },
                                  .on_body = [&](std::string_view bytes) -> Result<> {
                                    if (!streams && refusal.size() < (1U << 20)) refusal += bytes;
                                    return streams ? events.feed(bytes) : Result<>();
                                  },
                                  .on_start = [this](tenon_call started) { request_ = started; }};
    const auto head = http::stream(call_, std::move(request), receiver, dump(encode(wanted)));
    call_.close_input();
    reader_ = {};

    if (outcome_) return std::move(*outcome_);
    TENON_CHECK(call_.proceed());
    if (fault_) return fail(*fault_);
    if (head && !streams) return fail(peer_.refusal(head->status, refusal));
    if (!streams) return fail(head.error());
    return fail(Code::unavailable, concat("the connection to ", peer_.url, " ended before the result came"),
                "See what the call has done before you repeat it.");
  }

 private:
  void note(const Result<>& done) {
    if (done) return;
    std::call_once(faulted_, [&] { fault_ = done.error(); });
    call_.cancel(request_);
  }

  Result<> take(const sse::Event& event) {
    TENON_TRY(data, parse_json(event.data, peer_.url));
    if (event.name == "error") outcome_ = fail(error_from_json(member(data, "error")));
    if (event.name == "result") {
      TENON_TRY(outcome, decode<api::Outcome>(std::move(data)));
      TENON_TRY(bytes, outcome.raw());
      outcome_ = Reply{std::move(outcome.result), std::move(bytes), outcome.status};
    } else if (event.name == "event") {
      TENON_TRY(emitted, decode<api::Emitted>(std::move(data)));
      TENON_TRY(bytes, emitted.raw());
      call_.emit(emitted.event, bytes);
    } else if (event.name == "question") {
      TENON_TRY(asked, decode<api::Asked>(std::move(data)));
      return take_question(asked);
    }
    return {};
  }

  Result<> take_question(const api::Asked& asked) {
    const auto type = text_of(asked.question, "type");
    if (type == "approval" || type == "runApproval")
      return send_answer(asked.id, seek_approval(call_, asked));
    if (type != "stdin")
      return send_answer(asked.id, call_.call<Reply>("service", host::ask.name, asked.question));
    // Output goes on while this waits for input.
    reader_ = std::jthread([this, id = asked.id] { note(send_answer(id, read_some_input(call_))); });
    return {};
  }

  Result<> send_answer(const std::string& id, const Result<Reply>& given) const {
    api::Answered answer;
    if (given) answer = {api::Bytes::of(given->bytes), given->json};
    if (!given) answer.error = error_to_json(given.error());
    TENON_TRY(response, http::fetch(call_, peer_.request("POST", "/v1/questions/" + url::encode(id)),
                                    dump(encode(answer))));
    // The call may have stopped waiting.
    if (response.ok() || response.status == 404) return {};
    return fail(peer_.refusal(response.status, response.body));
  }

  const Peer& peer_;
  Call& call_;
  std::atomic<tenon_call> request_ = 0;
  std::optional<Result<Reply>> outcome_;
  std::once_flag faulted_;
  std::optional<Error> fault_;
  std::jthread reader_;
};

}  // namespace

Result<Reply> call_remotely(const Peer& peer, api::Dispatch wanted, Call& call) {
  wanted.wants_text = call.wants_text();
  wanted.interactive = true;
  return RemoteCall(peer, call).make(wanted);
}

}  // namespace tenon::remote
