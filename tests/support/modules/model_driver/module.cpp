#include <thread>

#include "tenon/contracts/model_catalog.hpp"
#include "tenon/tenon.hpp"

namespace {

using namespace tenon;

/// The steps of one conversation. Each prompt is a list of lines.
struct Talk {
  Json step;
  std::vector<std::vector<Json>> prompts;
  static constexpr auto fields = tenon::fields(field("step", &Talk::step), field("prompts", &Talk::prompts));
};

struct Talks {
  std::vector<Talk> talks;
  static constexpr auto fields = tenon::fields(field("talks", &Talks::talks, "They run at once"));
};

Json take_steps(const Talk& talk, const Call& call) {
  Json answers;
  for (const auto& lines : talk.prompts) {
    std::string prompt;
    for (const Json& line : lines) prompt += model::prompt_line(line);
    Json events = Json::array();
    const auto reply =
        call.call({.kind = "service",
                   .name = std::string(model::step.name),
                   .input = talk.step,
                   .bytes = prompt,
                   .on_event = [&](const Json& event, std::string_view) { events.push_back(event); }});
    answers.push_back(reply ? reply->json : Json{{"error", error_to_json(reply.error())}});
    answers.back()["events"] = events;
  }
  return answers;
}

Result<std::vector<Json>> run_talks(const Talks& input, Call& call) {
  std::vector<Json> outcomes(input.talks.size());
  std::vector<std::jthread> threads(outcomes.size());
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    threads[i] = std::jthread([&, i] { outcomes[i] = take_steps(input.talks[i], call); });
  threads.clear();
  return outcomes;
}

}  // namespace

TENON_MODULE(module) {
  module.verb("talks", "Take steps of models", run_talks);
  module.verb("measure", "Ask for a model's limit",
              [](const model::Measuring& wanted, Call& call) { return call.use(model::measure, wanted); });
  module.verb("vectors", "Embed texts",
              [](const model::Embedding& wanted, Call& call) { return call.use(model::embed, wanted); });
}
