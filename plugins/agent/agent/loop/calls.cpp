#include "loop/calls.hpp"

#include <future>

#include "journal/approvals.hpp"
#include "journal/keys.hpp"
#include "loop/asking.hpp"
#include "loop/results.hpp"
#include "loop/slips.hpp"
#include "team/team.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::agent {
namespace {

constexpr std::size_t most_calls_at_once = 8;

struct Planned {
  OpenCall open;
  const KnownTool* tool = nullptr;
  Json input;
};

Next record_result(Run& run, const OpenCall& open, const std::vector<model::Part>& parts,
                   Json event = Json::object()) {
  event.update({{"type", "callFinished"},
                {"call", open.key},
                {"name", open.call.name.value_or("")},
                {"parts", encode(parts)}});
  Recording how;
  if (open.asked) how.beside.push_back(withdraw_approvals_of_call(run.journal.run(), open.key));
  TENON_CHECK(run.journal.record(std::move(event), std::move(how)));
  return go_on;
}

Next refuse_call(Run& run, const OpenCall& open, std::string text) {
  return record_result(run, open, {error_result(open.call, std::move(text))});
}

Next refuse_rejected(Run& run, const OpenCall& open, const StoredApproval& stored) {
  TENON_CHECK(run.journal.record({{"type", "approvalAnswered"},
                                  {"call", open.key},
                                  {"own", true},
                                  {"approvalId", stored.approval.id},
                                  {"approved", false},
                                  {"reason", stored.reason}}));
  return refuse_call(
      run, open,
      error_text({Code::forbidden,
                  concat("the call was not approved", stored.reason.empty() ? "" : ": ", stored.reason),
                  "Do not repeat it unchanged."}));
}

Result<Json> arguments_in(std::string_view text) {
  TENON_TRY(input, parse_json(trim(text).empty() ? "{}" : text, "the arguments"));
  // Some models put the object into a string.
  if (input.is_string()) input = parse_json(input.get<std::string>()).value_or(input);
  if (input.is_null()) input = Json::object();
  if (input.is_object()) return std::move(input);
  return fail(Code::validation, "the arguments are not a JSON object", "Follow the tool's schema.");
}

/// The error is for the model.
Result<Planned> plan_call(Run& run, const OpenCall& open) {
  if (run.progress().last_stop == model::Stop::length)
    return fail(Code::validation, "your message was cut at the output limit, so none of its calls ran",
                "Send less at once.");
  std::string name = open.call.name.value_or("");
  TENON_TRY(input, arguments_in(open.call.text));
  if (name == tool_search::call_name && !run.toolbox.find(name)) {
    name = text_of(input, "name");
    input.erase("name");
    for (const char* other : {"input", "args", "parameters"}) {
      if (input.size() == 1 && member(input, other).is_object()) input = {{"arguments", input[other]}};
    }
    // Some models put the arguments beside the name.
    TENON_TRY(inner, arguments_in(dump(input.contains("arguments") ? input["arguments"] : input)));
    input = std::move(inner);
  }
  // Here, since the calls may then run side by side.
  const auto known = run.toolbox.find(name);
  if (!known || (*known)->own == OwnTool::search) {
    TENON_TRY(more, run.tools(known ? std::nullopt : std::optional(name)));
    run.toolbox.learn(std::move(more));
  }
  TENON_TRY(tool, run.toolbox.find(name));
  return Planned{open, tool, repaired(std::move(input), run.toolbox.schema_of(*tool))};
}

Next search_tools(Run& run, const Planned& planned) {
  return record_result(
      run, planned.open,
      result_parts(run, planned.open, Reply{run.toolbox.search(text_of(planned.input, "query"))}, false));
}

Next call_on_team(Run& run, const Planned& planned) {
  TENON_TRY(result, planned.tool->own == OwnTool::delegate ? delegate(run, planned.open.key, planned.input)
                                                           : hand_off(run, planned.input));
  if (result.ending) return std::move(result.ending);
  return record_result(run, planned.open, result_parts(run, planned.open, result.outcome, result.untrusted),
                       std::move(result.event));
}

Next perform_call(Run& run, const Planned& planned) {
  const auto& [open, tool, input] = planned;
  if (open.started && !tool->idempotent) return refuse_call(run, open, std::string(interrupted_text));
  // The host may not ask this time, as under --yes.
  TENON_TRY(stored, open.asked ? find_approval(run.call, run.journal.run(), open.key, Json()) : std::nullopt);
  if (stored) return refuse_rejected(run, open, *stored);
  TENON_CHECK(run.call.proceed());
  const std::string& name = tool->offered.name;
  TENON_CHECK(run.journal.record({{"type", "callStarted"},
                                  {"call", open.key},
                                  {"name", name},
                                  {"input", input},
                                  {"readOnly", tool->read_only || tool->own == OwnTool::handoff}},
                                 {.durable = !tool->read_only && !tool->drafts}));
  if (tool->own == OwnTool::search) return search_tools(run, planned);
  if (tool->own != OwnTool::none) return call_on_team(run, planned);

  Request request{.kind = "tool", .name = name, .input = input, .options = run.as_agent()};
  request.wants_text = tool->renders;
  request.on_event = [&run, key = open.key](const Json& event, std::string_view bytes) {
    if (text_of(event, "type") == "output")
      run.journal.show(
          {{"type", "output"}, {"call", key}, {"text", without_keys(run.call, as_utf8(std::string(bytes)))}});
    if (event.contains("message"))
      run.journal.show({{"type", "progress"}, {"call", key}, {"message", event["message"]}});
  };
  Asker asker(run, open.key,
              tool->drafts     ? Asker::Manner::drafting
              : tool->undoable ? Asker::Manner::undoable
                               : Asker::Manner::usual);
  const auto outcome = asker.call(std::move(request));
  if (!outcome) return asker.parked();
  // It stays open, and so counts as interrupted.
  if (!*outcome) TENON_CHECK(run.call.proceed());
  const bool refused = !*outcome && has(std::array{Code::forbidden, Code::read_only}, outcome->error().code);
  auto parts = result_parts(run, open, *outcome, tool->untrusted && !refused, tool->renders);
  if (const std::scoped_lock lock(run.finishing); !refused) {
    constexpr std::size_t noted_bytes = 4096;
    run.finished.push_back(
        {name, input, parts[0].error, std::string(utf8_prefix(parts[0].text, noted_bytes))});
  }
  // Outside the result, which may be marked as text that gives no orders.
  for (const std::string& note : asker.notes())
    parts.push_back({.text = concat("The user approved the call of ", name, ", and said: ", note)});
  return record_result(run, open, parts, tool->drafts && *outcome ? Json{{"drafted", true}} : Json::object());
}

/// All of them run to their end. The first that ends the loop counts.
Next perform_side_by_side(Run& run, const std::vector<Planned>& batch) {
  if (batch.size() == 1) return perform_call(run, batch.front());
  std::vector<Next> outcomes(batch.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (auto i = next++; i < batch.size(); i = next++) outcomes[i] = perform_call(run, batch[i]);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(batch.size(), most_calls_at_once))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
  const auto ending = std::ranges::find_if(outcomes, [](const Next& it) { return !it || it->has_value(); });
  return ending != outcomes.end() ? *ending : go_on;
}

}  // namespace

Next restore_draft(Run& run) {
  for (const auto& [key, name, input] : std::vector(run.progress().drafted)) {
    const auto tool = run.toolbox.find(name);
    Asker asker(run, key, Asker::Manner::drafting);
    const auto outcome =
        tool && (*tool)->drafts
            ? asker.call({.kind = "tool", .name = name, .input = input, .options = run.as_agent()})
            : Result<Reply>(fail(Code::not_found, "that tool no longer drafts"));
    if (!outcome) return asker.parked();
    TENON_CHECK(run.call.proceed());
    if (*outcome) continue;
    return fail(Code::conflict,
                concat("the draft cannot be restored, since its call of '", name,
                       "' now fails: ", outcome->error().message),
                "Put the files back as they were and resume it, or start a new run.");
  }
  return go_on;
}

Next run_calls(Run& run) {
  std::vector<Planned> readers;
  // A copy, since the last result closes the list.
  for (const OpenCall& open : std::vector(run.conversation().calls)) {
    if (open.result) continue;
    auto planned = plan_call(run, open);
    if (!planned) {
      TENON_CHECK(refuse_call(run, open, error_text(planned.error())));
    } else if (planned->tool->read_only) {
      readers.push_back(std::move(*planned));
    } else {
      TENON_GO_ON(perform_side_by_side(run, std::exchange(readers, {})));
      TENON_GO_ON(perform_call(run, *planned));
    }
  }
  return perform_side_by_side(run, readers);
}

}  // namespace tenon::agent
