#include "loop/additions.hpp"

#include "loop/prompt.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::agent {
namespace {

/// Its failure is only logged.
template <class Input>
Result<std::vector<model::Part>> parts_from(Run& run, const Json& contributor, const Input& input) {
  CallOptions options = run.as_agent();
  options.module = text_of(contributor, "module");
  auto parts = run.call.call<std::vector<model::Part>>(text_of(contributor, "kind"),
                                                       text_of(contributor, "name"), input, options);
  TENON_CHECK(run.call.proceed());
  if (!parts)
    run.call.log_warning("what module '", *options.module, "' adds is left out: ", parts.error().message);
  auto texts = std::move(parts).value_or(std::vector<model::Part>());
  std::erase_if(texts, [](const model::Part& it) { return it.type != model::PartType::text; });
  return texts;
}

}  // namespace

Result<> add_call_notes(Run& run) {
  if (!run.note_writers) {
    TENON_TRY(listed, run.call.use(host::contributions, {std::string(call_note_kind)}, run.as_agent()));
    run.note_writers = std::move(listed);
  }
  std::vector<model::Part> notes;
  const auto is_known = [&](const model::Part& part) {
    const std::string quoted = dump(part.text);
    return std::ranges::count(notes, part.text, &model::Part::text) > 0 ||
           contains(run.conversation().lines, std::string_view(quoted).substr(1, quoted.size() - 2));
  };
  for (const FinishedCall& finished : std::exchange(run.finished, {})) {
    for (const Json& writer : *run.note_writers) {
      TENON_TRY(parts, parts_from(run, writer, finished));
      for (model::Part& part : parts) {
        if (!is_true(writer, "once") || !is_known(part)) notes.push_back(std::move(part));
      }
    }
  }
  return notes.empty() ? Result<>() : add_remark(run, "note", std::move(notes));
}

Result<bool> hear_objections(Run& run) {
  constexpr std::uint32_t most_objections = 25;
  if (run.objections >= most_objections) return false;
  TENON_TRY(objectors, run.call.use(host::contributions, {std::string(objection_kind)}, run.as_agent()));
  for (const Json& objector : objectors) {
    TENON_TRY(parts, parts_from(run, objector, Concluding{run.progress().last_words, run.objections > 0}));
    if (parts.empty()) continue;
    ++run.objections;
    return add_remark(run, "objection", std::move(parts)).map([] { return true; });
  }
  return false;
}

}  // namespace tenon::agent
