// A provider makes one attempt. These services choose it, retry it and price its answer.

#include "common/back_off.hpp"
#include "contexts.hpp"
#include "contributions.hpp"
#include "recording.hpp"
#include "resolution.hpp"
#include "tenon/contracts/host.hpp"
#include "truncation.hpp"

namespace tenon::model {
namespace {

/// Resolving takes a listing, which a run of many steps should not pay for each time.
class Resolutions {
 public:
  Result<std::shared_ptr<const Resolved>> of(const Call& call, const std::optional<std::string>& name) {
    if (const std::scoped_lock lock(mutex_); known_.contains(name)) return known_[name];
    TENON_TRY(found, resolve_name(call, name));
    const std::scoped_lock lock(mutex_);
    if (known_.size() >= 256) known_.clear();
    return known_[name] = std::make_shared<Resolved>(std::move(found));
  }

 private:
  std::mutex mutex_;
  std::map<std::optional<std::string>, std::shared_ptr<const Resolved>> known_;
};

template <class Output, class Wanted>
Result<Output> ask_patiently(Call& call, std::string_view kind, const Resolved& model, Wanted wanted) {
  constexpr BackOff back_off{.first_seconds = 0.5, .longest_seconds = 32, .jitter = 0.25};
  constexpr std::uint32_t longest_wait_ms = 300'000;
  TENON_TRY(retries, call.instance().settings<std::uint32_t>("models.retries"));
  const Json asked = encode(Asked<Wanted>{model.provider, model.id, model.endpoint, std::move(wanted)});
  for (std::uint32_t attempt = 1;; ++attempt) {
    TENON_TRY(reply, call.call({.kind = std::string(kind),
                                .name = model.endpoint.api,
                                .input = asked,
                                .bytes = call.bytes(),
                                .options = {.module = model.module},
                                .on_event = [&](const Json& event, std::string_view) { call.emit(event); }}));
    TENON_TRY(output, decode<Output>(std::move(reply.json)));
    if (model.traits.prices && !output.usage.cost) output.usage.cost = model.traits.prices->of(output.usage);
    const auto& failure = output.failure;
    if (!failure || failure->fault != Fault::transient || attempt > retries) return std::move(output);
    const std::uint32_t wait_ms =
        failure->retry_after_ms.value_or(static_cast<std::uint32_t>(back_off.after(attempt).count()));
    if (wait_ms > longest_wait_ms) {
      output.failure->hint =
          concat("The provider asks for a wait of ", wait_ms / 1000, " s. Go on after that.");
      return std::move(output);
    }
    call.emit({{"type", "retry"}, {"attempt", attempt}, {"waitMs", wait_ms}, {"message", failure->message}});
    TENON_CHECK(sleep_in(call, std::chrono::milliseconds(wait_ms)));
  }
}

Result<Answer> take_step(Step wanted, Call& call) {
  TENON_TRY(model, call.state<Resolutions>().of(call, wanted.model));
  if (!wanted.max_output_tokens) wanted.max_output_tokens = model->traits.max_output_tokens;
  if (!wanted.reasoning) wanted.reasoning = model->traits.reasoning;
  TENON_TRY(answer, ask_patiently<Answer>(call, provider_kind, *model, std::move(wanted)));
  if (!answer.failure) {
    TENON_TRY(truncation, find_truncation(call, *model, answer.usage));
    answer.failure = std::move(truncation);
  }
  // What was streamed is void, and the caller may ask again with a shorter prompt.
  if (answer.failure && answer.failure->fault == Fault::overflow && !answer.message.parts.empty())
    call.emit({{"type", "retry"}, {"attempt", 1}, {"waitMs", 0}, {"message", answer.failure->message}});
  if (answer.failure) answer.message.parts.clear();
  answer.message.role = Role::assistant;
  answer.message.model = model->facts.model;
  if (!answer.failure) TENON_CHECK(record_step(call, answer));
  return std::move(answer);
}

Result<Vectors> embed_texts(const Embedding& wanted, Call& call) {
  TENON_TRY(model, call.state<Resolutions>().of(call, wanted.model));
  auto vectors = ask_patiently<Vectors>(call, embedder_kind, *model, wanted);
  if (vectors || vectors.error().code != Code::not_found) return vectors;
  return fail(Code::validation, concat("the API '", model->endpoint.api, "' has no embeddings"),
              "Name another provider.");
}

Facts with_context(const Resolved& model, std::optional<std::uint64_t> served) {
  Facts facts = model.facts;
  if (served && !model.traits.context_tokens) facts.context_tokens = *served;
  return facts;
}

Result<Facts> resolve_model(const Name& name, Call& call) {
  TENON_TRY(model, call.state<Resolutions>().of(call, name.model));
  return with_context(*model, call.state<Contexts>().remembered(call, *model));
}

Result<> prepare_model(const Name& name, Call& call) {
  TENON_TRY(model, call.state<Resolutions>().of(call, name.model));
  return call.use(host::boot_soon, {model->module});
}

Result<Facts> measure_model(const Measuring& wanted, Call& call) {
  TENON_TRY(model, call.state<Resolutions>().of(call, wanted.model));
  if (model->traits.context_tokens) return model->facts;
  TENON_TRY(served, call.state<Contexts>().served(call, *model, wanted.fresh));
  return with_context(*model, served);
}

}  // namespace

void add_services(Module& module) {
  module.state<Resolutions>();
  module.state<Contexts>();
  module.service(step, take_step).read_only();
  module.service(embed, embed_texts).read_only();
  module.service(resolve, resolve_model).read_only();
  module.service(prepare, prepare_model).read_only();
  module.service(measure, measure_model).read_only();
}

}  // namespace tenon::model
