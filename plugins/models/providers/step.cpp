// One attempt at one step: translate the prompt, post it, decode the stream.

#include "step.hpp"

#include "answer/faults.hpp"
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
    emit(secrets_.release(pending_ += delta));
  }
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
};

/// Returns whether it had to be wrapped.
bool make_object_schema(Json& schema) {
  schema = adapt_schema(schema, Dialect::general);
  const bool wrapped = !is_plain_object(schema) || !schema.contains("type");
  if (wrapped) schema = wrap_schema(std::move(schema));
  return wrapped;
}

Result<Answer> attempt_step(const Api& api, Asked<Step> asked, Call& call) {
  const Connection connection(api, asked.provider, asked.endpoint);
  if (connection.unusable()) return Answer{.failure = connection.presentable(*connection.unusable())};
  auto& schema = asked.wanted.output_schema;
  const bool wrapped = schema && api.answers_in_objects && make_object_schema(*schema);

  auto& transcripts = call.state<Transcripts>();
  TENON_TRY(transcript, transcripts.take(api, asked, call.bytes()));
  if (schema && api.enforces != nullptr && !api.enforces(asked, transcript.has_tools())) schema.reset();
  DeltaRelay relay(call, connection.secrets());
  const auto post = [&]() -> Result<Answer> {
    const auto decoder = api.decoder(transcript.toolbox(), [&](PartType type, std::string_view delta) {
      if (!wrapped || type != PartType::text) relay.add(type, delta);
    });
    const auto decode_more = [&](std::string_view bytes) {
      decoder->feed(bytes);
      if (decoder->failed()) return Appetite::none;
      return decoder->closed() ? Appetite::sated : Appetite::more;
    };
    TENON_TRY(broken, connection.post(call, api.url(asked), transcript.request_body(asked), decode_more));
    return broken ? Answer{.failure = std::move(broken)} : decoder->finish();
  };
  auto posted = post();
  if (posted && posted->failure && refuses_reasoning(*posted->failure)) {
    TENON_TRY(plain, Transcript::without_reasoning(api, asked, call.bytes()));
    transcript = std::move(plain);
    posted = post();
  }
  TENON_TRY(answer, std::move(posted));
  transcript.receive(answer.message);
  transcripts.keep(std::move(transcript));

  if (answer.failure) answer.failure = connection.presentable(std::move(*answer.failure));
  for (Part& part : answer.message.parts) {
    if (!wrapped || part.type != PartType::text) continue;
    part.text = unwrap_value(std::move(part.text));
    relay.add(part.type, part.text);
  }
  if (!answer.failure) relay.flush();
  connection.secrets().hide_in(answer.message);
  return answer;
}

}  // namespace

void add_provider(Module& module, const Api& api) {
  Json presets;
  for (const auto& [name, base_url, key_variable] : api.presets) {
    Json& preset = presets[std::string(name)] = {{"baseUrl", base_url}};
    if (!key_variable.empty()) preset["apiKeyEnv"] = key_variable;
  }
  module
      .contribute(std::string(provider_kind), std::string(api.name),
                  [&api](Asked<Step> asked, Call& call) { return attempt_step(api, std::move(asked), call); })
      .set("presets", std::move(presets));
}

}  // namespace tenon::providers
