#include "loop/stepping.hpp"

#include "journal/tables.hpp"
#include "loop/compaction.hpp"

namespace tenon::agent {
Result<model::Answer> Stepper::ask(std::string_view prompt, bool aloud) {
  const Task& task = run_.progress().task;
  const model::Step wanted{.model = run_.model.model,
                           .reasoning = task.reasoning,
                           .output_schema = aloud ? task.output_schema : std::nullopt,
                           .cache_key = run_.thread};
  Request request{
      .kind = "service", .name = std::string(model::step.name), .input = encode(wanted), .bytes = prompt};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (aloud || text_of(event, "type") == "retry") run_.journal.show(event);
  };
  TENON_TRY(reply, run_.call.call(std::move(request)));
  return decode<model::Answer>(std::move(reply.json));
}

const std::string& Stepper::current_prompt() {
  const Conversation& conversation = run_.conversation();
  if (prompt_.empty()) {
    prompt_ = model::prompt_line(model::Preamble{run_.progress().system, run_.toolbox.offered()});
    preamble_bytes_ = prompt_.size();
  }
  return prompt_.append(conversation.lines, prompt_.size() - preamble_bytes_);
}

Result<bool> Stepper::compact() {
  TENON_TRY(shortened, compact_history(run_, [this](std::string_view prompt) { return ask(prompt, false); }));
  if (shortened) prompt_.clear();
  return shortened;
}

Next Stepper::step() {
  constexpr int most_compactions = 2;
  current_prompt();
  if (near_context_limit(run_, preamble_bytes_)) TENON_CHECK(compact());
  for (int compactions = 0;; ++compactions) {
    const auto began = now_ms();
    TENON_TRY(answer, ask(current_prompt(), true));
    if (!answer.failure) {
      TENON_CHECK(run_.journal.record({{"type", "message"},
                                       {"source", "model"},
                                       {"message", encode(answer.message)},
                                       {"stop", name_of(answer.stop)},
                                       {"usage", encode(answer.usage)},
                                       {"began", began}}));
      return go_on;
    }
    const model::Failure& failure = *answer.failure;
    const bool too_long = failure.fault == model::Fault::overflow || failure.fault == model::Fault::too_large;
    TENON_TRY(shortened, too_long && compactions < most_compactions ? compact() : false);
    if (!shortened) return Ending{Status::failed, failure.message, failure.hint};
  }
}

}  // namespace tenon::agent
