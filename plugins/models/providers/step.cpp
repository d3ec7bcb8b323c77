// One attempt at one step: translate the prompt, post it, decode the stream.

#include "step.hpp"

#include "apis/openai/ollama.hpp"
#include "concessions.hpp"
#include "prompt/transcripts.hpp"
#include "transport/connection.hpp"

namespace tenon::providers {
namespace {

/// Emits deltas. A key that is spread over several is hidden too.
class DeltaRelay {
 public:
  DeltaRelay(const Call& call, const Secrets& secrets) : call_(call), secrets_(secrets) {}

  void add(PartType type, std::string_view delta) {
    if (type != type_) flush();
    type_ = type;
    began_ = true;
    emit(secrets_.release(pending_ += delta));
  }
  bool began() const { return began_; }
  void flush() { emit(std::exchange(pending_, {})); }

 private:
  void emit(const std::string& text) const {
    if (text.empty()) return;
    call_.emit({{"type", type_ == PartType::text ? "textDelta" : "reasoningDelta"}, {"text", text}});
  }

  const Call& call_;
  const Secrets& secrets_;
  PartType type_ = PartType::text;
  std::string pending_;
  bool began_ = false;
};

/// Returns whether it had to be wrapped.
bool make_object_schema(Json& schema) {
  schema = adapt_schema(schema, Dialect::general);
  const bool wrapped = !is_plain_object(schema) || !schema.contains("type");
  if (wrapped) schema = wrap_schema(std::move(schema));
  return wrapped;
}

/// A step on one set of terms.
class Exchange {
 public:
  Exchange(Call& call, const Connection& connection, DeltaRelay& relay, const Terms& terms, Asked<Step> asked)
      : call_(call),
        connection_(connection),
        relay_(relay),
        terms_(terms),
        api_(*terms.api),
        asked_(std::move(asked)) {
    asked_.wanted.reasoning = terms.effort;
  }

  Result<Answer> run() {
    auto& transcripts = call_.state<Transcripts>();
    const bool whole = terms_.omitted == Omissions{};
    TENON_TRY(transcript, whole ? transcripts.take(api_, asked_, call_.bytes())
                                : Transcript::without(terms_.omitted, api_, asked_, call_.bytes()));
    settle_schema(transcript.has_tools());
    TENON_TRY(answer, whole_turn(transcript));
    transcript.receive(answer.message);
    // A refused one would be found again, in place of the one that the server takes.
    if (!answer.failure || (whole && !concede(terms_, *answer.failure, call_.bytes())))
      transcripts.keep(std::move(transcript));
    for (Part& part : answer.message.parts) {
      if (!wrapped_ || part.type != PartType::text) continue;
      part.text = unwrap_value(std::move(part.text));
      relay_.add(part.type, part.text);
    }
    return std::move(answer);
  }

 private:
  void settle_schema(bool with_tools) {
    auto& schema = asked_.wanted.output_schema;
    if (!terms_.with_schema || (api_.enforces != nullptr && !api_.enforces(asked_, with_tools)))
      schema.reset();
    wrapped_ = schema && api_.answers_in_objects && make_object_schema(*schema);
  }

  Result<Answer> post(const Transcript& transcript) {
    const auto decoder = api_.decoder(transcript.toolbox(), [&](PartType type, std::string_view delta) {
      if (!wrapped_ || type != PartType::text) relay_.add(type, delta);
    });
    const auto decode_more = [&](std::string_view bytes) {
      decoder->feed(bytes);
      if (decoder->failed()) return Appetite::none;
      return decoder->closed() ? Appetite::sated : Appetite::more;
    };
    const std::string request = transcript.request_body(asked_);
    TENON_TRY(broken, connection_.post(call_, api_.url(asked_), request, decode_more));
    Answer answer = broken ? Answer{.failure = std::move(broken)} : decoder->finish();
    if (!answer.failure && decoder->from_ollama()) {
      TENON_TRY(loss, find_ollamas_loss(call_, connection_, asked_, request, answer.usage));
      answer.failure = std::move(loss);
    }
    paused_ = decoder->paused() && !answer.failure && answer.stop == Stop::end;
    return answer;
  }

  /// Anthropic pauses a turn in which its own tools run for long, and goes on when it gets that turn back.
  Result<Answer> whole_turn(const Transcript& transcript) {
    constexpr int most_pauses = 10;
    TENON_TRY(answer, post(transcript));
    for (int pauses = 0; paused_ && pauses < most_pauses; ++pauses) {
      answer.message.model = concat(asked_.provider, ':', asked_.id);
      Transcript longer = transcript;
      TENON_CHECK(longer.extend(asked_, concat(call_.bytes(), '\n', prompt_line(answer.message))));
      TENON_TRY(rest, post(longer));
      std::ranges::move(rest.message.parts, std::back_inserter(answer.message.parts));
      answer.usage += rest.usage;
      answer.stop = rest.stop;
      answer.failure = std::move(rest.failure);
    }
    if (paused_) answer.stop = Stop::length;
    std::erase_if(answer.message.parts, is_servers_own);
    return std::move(answer);
  }

  Call& call_;
  const Connection& connection_;
  DeltaRelay& relay_;
  const Terms& terms_;
  const Api& api_;
  Asked<Step> asked_;
  bool wrapped_ = false;
  bool paused_ = false;
};

/// Where no terms help, the first refusal is the one that says what is wrong.
Result<Answer> negotiate(const Api& api, const Asked<Step>& asked, Call& call, const Connection& connection,
                         DeltaRelay& relay) {
  auto& agreements = call.state<Agreements>();
  const Terms wanted = agreements.for_step(api, asked);
  std::optional<Failure> first;
  for (Terms terms = wanted;;) {
    TENON_TRY(answer, Exchange(call, connection, relay, terms, asked).run());
    if (!answer.failure) {
      if (!first) return std::move(answer);
      agreements.keep(api, asked, terms);
      if (const auto losses = losses_between(wanted, terms); !losses.empty())
        call.log_warning("the step went on ", join(losses, " and "), ": ",
                         connection.presentable(*first).message);
      return std::move(answer);
    }
    if (!first) first = answer.failure;
    const auto next = relay.began() ? std::nullopt : concede(terms, *answer.failure, call.bytes());
    if (!next) {
      if (answer.failure->fault == Fault::fatal) answer.failure = first;
      return std::move(answer);
    }
    terms = *next;
  }
}

Result<Answer> attempt_step(const Api& api, const Asked<Step>& asked, Call& call) {
  const Connection connection(call, api, asked.provider, asked.endpoint);
  if (connection.unusable()) return Answer{.failure = connection.presentable(*connection.unusable())};
  DeltaRelay relay(call, connection.secrets());
  TENON_TRY(answer, negotiate(api, asked, call, connection, relay));
  if (answer.failure) answer.failure = connection.presentable(std::move(*answer.failure));
  if (!answer.failure) relay.flush();
  connection.secrets().hide_in(answer.message);
  return std::move(answer);
}

}  // namespace

void add_provider(Module& module, const Api& api) {
  Json presets;
  for (const Preset& known : api.presets) {
    Json& preset = presets[std::string(known.name)] = {{"baseUrl", known.base_url}};
    if (!known.key_variable.empty()) preset["apiKeyEnv"] = known.key_variable;
    if (!known.key_header.empty()) preset["apiKeyHeader"] = known.key_header;
    if (!known.key_command.empty()) preset["apiKeyCommand"] = split(known.key_command, ' ');
  }
  module
      .contribute(std::string(provider_kind), std::string(api.name),
                  [&api](const Asked<Step>& asked, Call& call) { return attempt_step(api, asked, call); })
      .set("presets", std::move(presets));
}

}  // namespace tenon::providers
