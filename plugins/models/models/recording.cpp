#include "recording.hpp"

#include "contributions.hpp"
#include "simulation.hpp"
#include "tenon/support/file.hpp"

namespace tenon::model {
namespace {

struct Recorded {
  std::size_t turn = 0;
  std::string after;
  Answer answer;
  static constexpr auto fields = tenon::fields(
      field("turn", &Recorded::turn), field("after", &Recorded::after), field("answer", &Recorded::answer));
};

constexpr std::size_t kept_context_bytes = 2000;

std::string context_of(const Position& position) {
  return std::string(utf8_prefix(position.last, kept_context_bytes));
}

Result<Answer> replay_step(const Asked<Step>& asked, Call& call) {
  TENON_TRY(text, read_named_file(call, asked.id));
  TENON_TRY(position, position_in(call.bytes()));
  std::optional<Recorded> best;
  const std::string context = context_of(position);
  for (const auto line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    TENON_TRY(recorded, parse_json(line, asked.id).and_then(decode<Recorded>));
    // A file may hold several runs: the one that had the same message before it counts.
    if (recorded.turn == position.answers + 1 &&
        (!best || (best->after != context && recorded.after == context)))
      best = std::move(recorded);
  }
  if (!best) {
    return Answer{.failure = Failure{
                      Fault::fatal, concat("the recording ", asked.id, " has no turn ", position.answers + 1),
                      "Record the run again."}};
  }
  if (best->after != context)
    call.log_warning("before turn ", best->turn, " this run differs from the recorded one");
  best->answer.usage.cost.reset();
  stream_out(call, best->answer.message);
  return std::move(best->answer);
}

}  // namespace

Result<> record_step(const Call& call, const Answer& answer) {
  const char* named = std::getenv("TENON_RECORD");
  if (named == nullptr || *named == '\0') return {};
  TENON_TRY(position, position_in(call.bytes()));
  const std::string path = call.instance().start_folder() / named;
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!file) return fail(system_error("record to", path));
  return write_all(file.get(), prompt_line(Recorded{position.answers + 1, context_of(position), answer}),
                   path);
}

void add_replay_provider(Module& module) {
  module.contribute(std::string(provider_kind), "replay", replay_step)
      .set("simulated", true)
      .set("presets", {{"replay", Json::object()}});
}

}  // namespace tenon::model
