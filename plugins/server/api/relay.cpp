#include "relay.hpp"

#include "common/previews.hpp"

namespace tenon::api {
namespace {

/// For each of stdout and stderr, in a response that is not streamed.
constexpr std::size_t most_printed_bytes = std::size_t{16} << 20;

class Relay {
 public:
  Relay(Dispatch wanted, bool streamed, Pending route)
      : wanted_(std::move(wanted)), streamed_(streamed), route_(std::move(route)) {
    if (!wanted_.interactive) return;
    watch_ = route_->on_cancel([this] { questions_.give_up(for_answers_); });
    // The call's deadline is not the route's.
    if (wanted_.timeout_ms)
      deadline_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(*wanted_.timeout_ms);
  }

  Request request() {
    Request request{.kind = std::string(name_of(wanted_.kind)),
                    .name = wanted_.name,
                    .input = std::move(wanted_.input),
                    .options = {.timeout_ms = wanted_.timeout_ms},
                    .wants_text = wanted_.wants_text};
    request.on_start = [this](tenon_call started) { nested_ = started; };
    request.on_event = [this](const Json& event, std::string_view bytes) { take_event(event, bytes); };
    request.on_question = [this](const Json& question) { return answer(question); };
    request.read = [this](std::span<char> buffer) { return read(buffer); };
    if (wanted_.interactive) request.close = [this] { questions_.give_up(for_input_); };
    return request;
  }

  void conclude(Result<Reply> reply) {
    if (overflowed_) {
      reply = fail(Code::validation,
                   concat("it printed more than ", most_printed_bytes >> 20, " MiB, and was stopped"),
                   "Ask for a stream, with `Accept: text/event-stream`.");
    }
    // Until the first event, an error can still have its status.
    if (!reply && !begun_) return route_->finish(std::move(reply.error()));
    if (!reply) {
      send("error", {{"error", error_to_json(reply.error())}});
      return route_->finish(Result<>());
    }
    Outcome outcome{Bytes::of(reply->bytes), std::move(reply->json), reply->status};
    if (!printed_.empty()) outcome.printed = Bytes::of(printed_);
    if (!printed_errors_.empty()) outcome.printed_errors = Bytes::of(printed_errors_);
    if (streamed_) send("result", encode(outcome));
    route_->finish(Result<Reply>(streamed_ ? Reply() : server::json_reply(encode(outcome))));
  }

 private:
  void send(std::string_view name, const Json& data) {
    std::call_once(beginning_, [this] {
      server::begin(*route_, server::event_stream());
      begun_ = true;
    });
    server::send(*route_, server::event_text(data, name));
  }

  void take_event(const Json& event, std::string_view bytes) {
    if (streamed_) return send("event", encode(Emitted{Bytes::of(bytes), event}));
    const auto type = text_of(event, "type");
    if (type != "stdout" && type != "stderr") return;
    std::string& kept = type == "stdout" ? printed_ : printed_errors_;
    overflowed_ = overflowed_ || kept.size() + bytes.size() > most_printed_bytes;
    if (overflowed_) return route_->cancel(nested_);
    kept += bytes;
  }

  std::optional<Result<Reply>> answer(const Json& question) {
    const Caller caller = route_->info().caller;
    const bool is_approval = has(std::array{"approval", "runApproval"}, text_of(question, "type"));
    if (is_approval && caller.audience != Audience::staff) return std::nullopt;
    const bool covered =
        text_of(question, "type") == "approval" && member(question, "coveredBy") == Json(route_->id());
    if (covered && wanted_.approved) return Reply{{{"approved", true}}};
    if (wanted_.interactive)
      return text_of(question, "type") == "approval" ? seek_approval(question, covered)
                                                     : put(question, covered, for_answers_);
    if (!covered) return std::nullopt;
    const auto reason = text_of(question, "reason");
    return Result<Reply>(fail(Code::approval_required,
                              concat(text_of(question, "kind"), " '", text_of(question, "name"),
                                     "' needs approval", reason.empty() ? "" : ": ", reason),
                              "Send it to /v1/dispatch with \"approved\": true."));
  }

  /// The files may change while a person thinks, and a yes is for the diff that they saw.
  Result<Reply> seek_approval(const Json& asked, bool covered) {
    TENON_TRY(shown, agent::with_preview(*route_, asked));
    for (Json question = shown;;) {
      auto answer = put(question, covered, for_answers_);
      // As `unavailable` it would read as if nobody had been there to ask.
      if (!answer && answer.error().has_reason(server_stopped)) answer.error().code = Code::cancelled;
      if (!answer || !is_true(answer->json, "approved")) return answer;
      TENON_TRY(present, agent::with_preview(*route_, asked));
      if (present == shown) return answer;
      question = shown = std::move(present);
      question["details"][agent::preview_changed_key] = true;
    }
  }

  Result<Reply> put(const Json& question, bool covered, const Questions::Patience& patience) {
    return questions_.ask(
        {identity_of(route_->info().caller), &patience, deadline_},
        [&](const std::string& id) { send("question", encode(Asked{id, question, covered})); });
  }

  Result<std::size_t> read(std::span<char> buffer) {
    const std::scoped_lock lock(reading_);
    if (wanted_.standard_input) {
      unread_ = *std::exchange(wanted_.standard_input, std::nullopt);
      input_ended_ = true;
    }
    if (taken_ == unread_.size() && wanted_.interactive && !input_ended_) {
      auto more = put({{"type", "stdin"}}, false, for_input_);
      // An input that was broken off must not pass for a whole one.
      if (!more && (more.error().code != Code::cancelled || route_->cancelled())) return fail(more.error());
      unread_ = more ? std::move(more->bytes) : "";
      taken_ = 0;
      input_ended_ = unread_.empty();
    }
    const auto count = unread_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

  Dispatch wanted_;
  const bool streamed_;
  const Pending route_;
  Questions& questions_ = route_->state<Questions>();
  Questions::Patience for_answers_ = questions_.patience();
  Questions::Patience for_input_ = questions_.patience();
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::atomic<tenon_call> nested_ = 0;

  std::once_flag beginning_;
  std::atomic<bool> begun_ = false;
  std::string printed_;
  std::string printed_errors_;
  bool overflowed_ = false;

  std::mutex reading_;
  std::string unread_;
  std::size_t taken_ = 0;
  bool input_ended_ = false;

  CancelWatch watch_;
};

}  // namespace

void relay_call(Dispatch wanted, bool streamed, const Pending& route) {
  const auto relay = std::make_shared<Relay>(std::move(wanted), streamed, route);
  route->start(relay->request(), [relay](Result<Reply> reply) { relay->conclude(std::move(reply)); });
}

}  // namespace tenon::api
