// script:FILE, a list of answers that someone wrote. It is for tests and the offline demo, and is no model.

#include "contributions.hpp"
#include "simulation.hpp"

namespace tenon::model {
namespace {

struct ScriptedCall {
  std::string name;
  Json input = Json::object();
  static constexpr auto fields =
      tenon::fields(field("name", &ScriptedCall::name), field("input", &ScriptedCall::input).defaulted());
};

struct Turn {
  std::string text;
  std::vector<ScriptedCall> calls;
  std::string expect;
  static constexpr auto fields =
      tenon::fields(field("text", &Turn::text).defaulted(), field("calls", &Turn::calls).defaulted(),
                    field("expect", &Turn::expect).defaulted());
};

Result<Answer> follow_script(const Asked<Step>& asked, Call& call) {
  TENON_TRY(text, read_named_file(call, asked.id));
  TENON_TRY(turns, parse_json(text, asked.id, {.comments = true}).and_then(decode<std::vector<Turn>>));
  TENON_TRY(position, position_in(call.bytes()));
  const auto give_up = [&](std::string_view why) {
    return Answer{.failure =
                      Failure{Fault::fatal, concat("the script ", asked.id, ' ', why), "Change the script."}};
  };
  if (position.answers >= turns.size()) return give_up(concat("has no turn ", position.answers + 1));
  const Turn& turn = turns[position.answers];
  if (!contains(position.last, turn.expect))
    return give_up(concat("expects '", turn.expect, "' before turn ", position.answers + 1));

  Answer answer{.stop = turn.calls.empty() ? Stop::end : Stop::calls};
  auto& parts = answer.message.parts;
  if (!turn.text.empty()) parts.push_back({.text = turn.text});
  for (const auto& [name, input] : turn.calls)
    parts.push_back(
        {PartType::call, dump(input), concat("call_", position.answers + 1, '_', parts.size()), name});
  stream_out(call, answer.message);
  return answer;
}

}  // namespace

void add_script_provider(Module& module) {
  module.contribute(std::string(provider_kind), "script", follow_script)
      .set("simulated", true)
      .set("presets", {{"script", Json::object()}});
}

}  // namespace tenon::model
