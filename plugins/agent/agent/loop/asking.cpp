#include "loop/asking.hpp"

#include "common/previews.hpp"
#include "journal/approvals.hpp"
#include "journal/keys.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/file.hpp"

namespace tenon::agent {
namespace {

/// What "always" covers: the kinds that the question lists, or else the calls that ask for the same reason.
Json kinds_of(const Json& question) {
  const Json& details = member(question, "details");
  const Json& listed = member(details, "always");
  Json kinds = Json::array();
  // A yes for what can be undone is none for what cannot.
  for (const Json& kind : listed.is_string() ? Json::array({listed}) : listed.is_array() ? listed : Json())
    kinds.push_back({member(question, "module"), kind, is_true(details, "undoable")});
  if (!kinds.empty()) return kinds;
  kinds.push_back({member(question, "kind"), member(question, "name"), member(question, "reason"),
                   member(member(question, "input"), "command"),
                   member(question, "input").empty() ? member(details, "preview") : Json()});
  return kinds;
}

Result<Json> as_shown(const Run& run, const Json& asked) {
  TENON_TRY(question, with_preview(run.call, asked, run.as_agent()));
  run.call.state<SecretMask>().hide_within(question);
  return std::move(question);
}

}  // namespace

Result<> Asker::ask_a_person(const Approval& approval) {
  Json question = encode(approval);
  question["type"] = "runApproval";
  const auto answer = run_.call.use(host::ask, question, {.context = run_.session.context()});
  TENON_CHECK(run_.call.proceed());
  if (!answer && answer.error().code == Code::unavailable) return {};
  TENON_TRY(decision, answer.and_then(decode<Decision>));
  decision.id = approval.id;
  const auto stored = decide_approval(run_.call, decision);
  // A question that got a yes and no answer still waits.
  if (stored || stored.error().code == Code::validation) return {};
  if (stored.error().code != Code::conflict) return fail(stored.error());
  // It has expired, or another process was quicker. A no holds all the same.
  if (!decision.approved) TENON_CHECK(run_.call.use(db::execute, {{overrule_approval(decision)}}));
  return {};
}

Result<Decision> Asker::settle(Json asked, bool own) {
  if (own && manner_ == Manner::drafting) return Decision{.approved = true};
  const std::scoped_lock one_at_a_time(run_.asking);
  // A question with a reason is a guard's, and not the tool's own.
  if (own && manner_ == Manner::undoable && text_of(asked, "reason").empty())
    asked["details"]["undoable"] = true;
  const Json kinds = kinds_of(asked);
  const bool stands = run_.journal.peek([&](const State& it) {
    return std::ranges::all_of(
        kinds, [&](const Json& kind) { return it.conversation.standing_approvals.contains(dump(kind)); });
  });
  if (stands || (is_true(member(asked, "details"), "undoable") && run_.is_auto()))
    return Decision{.approved = true};
  // The files may change while a person thinks, and a yes is for the diff that they saw.
  TENON_TRY(question, as_shown(run_, asked));
  while (true) {
    TENON_TRY(decision, decide_on(question, kinds, own));
    if (!decision.approved) return decision;
    TENON_TRY(now, as_shown(run_, asked));
    if (!decision.reason.empty()) notes_.push_back(decision.reason);
    if (now == question) return decision;
    question = std::move(now);
  }
}

Result<Decision> Asker::decide_on(const Json& question, const Json& kinds, bool own) {
  // A question from beneath, such as of a verb in a shell, can come any number of times, and each needs its
  // answer.
  const std::string key = own ? key_ : concat(key_, '/', random_token());
  TENON_TRY(stored, find_approval(run_.call, run_.journal.run(), key, question));
  if (!stored || stored->approval.status == Standing::pending) {
    TENON_TRY(has_changed, preview_has_changed(run_.call, run_.journal.run(), key, question));
    Json marked = question;
    if (has_changed) marked["details"][preview_changed_key] = true;
    auto [fresh, insert] = new_approval(run_.journal.run(), key, marked, run_.settings.approval_hours);
    const Approval approval = stored ? stored->approval : fresh;
    Recording how{.durable = true};
    if (!stored) how.beside = {withdraw_approvals_of_call(run_.journal.run(), key), std::move(insert)};
    TENON_CHECK(run_.journal.record(
        {{"type", "approvalRequested"}, {"call", key_}, {"own", own}, {"approval", encode(approval)}},
        std::move(how)));
    TENON_CHECK(ask_a_person(approval));
    TENON_TRY(now, find_approval(run_.call, run_.journal.run(), key, question));
    stored = std::move(now);
    if (!stored || stored->approval.status == Standing::pending) {
      if (own) waits_for_ = approval;
      // What is above it has already begun, and could not be taken up again.
      Decision nobody{approval.id, false, false,
                      "nobody is there to approve it. Called as a tool of its own, it can wait for a person"};
      if (!own) std::ignore = decide_approval(run_.call, nobody);
      return nobody;
    }
  }
  Decision decision{stored->approval.id, stored->approval.status == Standing::approved, stored->always,
                    stored->reason};
  decision.for_project = stored->for_project;
  Json event{{"type", "approvalAnswered"},
             {"call", key_},
             {"own", own},
             {"approvalId", decision.id},
             {"approved", decision.approved},
             {"reason", decision.reason}};
  const bool high_risk = text_of(member(question, "details"), "risk") == "high";
  if (decision.approved && decision.always && !high_risk) event["kinds"] = kinds;
  if (decision.approved && stored->turns_auto) event["auto"] = true;
  TENON_CHECK(run_.journal.record(std::move(event), {.durable = true}));
  return decision;
}

Result<Reply> Asker::relay_question(const Json& asked, bool own) {
  if (!own)
    return fail(Code::unavailable, "nobody is there to ask", "Call it as a tool of its own, which can wait.");
  const Json question{{"kind", question_kind},
                      {"name", text_of(asked, "tool")},
                      {"input", Json::object()},
                      {"reason", without_keys(run_.call, std::string(text_of(asked, "text")))}};
  const std::scoped_lock one_at_a_time(run_.asking);
  if (member(asked, "wait") == false) {
    TENON_TRY(stored, find_approval(run_.call, run_.journal.run(), key_, question));
    if (!stored || stored->approval.status == Standing::pending)
      return fail(Code::unavailable, "it has no answer yet");
  }
  const auto decision = decide_on(question, Json::array(), true);
  if (!decision) return fail(fault_.emplace(decision.error()));
  return Reply{{{"answered", decision->approved}, {"text", decision->reason}}};
}

std::optional<Result<Reply>> Asker::call(Request request) {
  const std::string name = request.name;
  std::atomic<tenon_call> id = 0;
  std::optional<Error> refusal;
  request.on_start = [&](tenon_call started) { id = started; };
  request.on_question = [&](const Json& question) -> std::optional<Result<Reply>> {
    if (text_of(question, "type") == "runQuestion")
      return relay_question(question, text_of(question, "tool") == name);
    if (text_of(question, "type") != "approval") return std::nullopt;
    const bool own = member(question, "call") == id.load() && manner_ != Manner::at_once && !under_way_;
    const auto decision = settle(question, own);
    under_way_ |= own && member(question, "details").contains("changes");
    if (!decision && decision.error().code == Code::read_only) {
      if (own) refusal = decision.error();
      return Reply{
          {{"approved", false}, {"reason", concat(decision.error().message, ". ", decision.error().hint)}}};
    }
    if (decision && waits_for_) return fail(Code::unavailable, "nobody is there to ask");
    if (decision)
      return Reply{{{"approved", decision->approved},
                    {"reason", decision->reason},
                    {"project", decision->for_project}}};
    fault_ = decision.error();
    return fail(decision.error());
  };
  auto outcome = run_.call.call(std::move(request));
  if (waits_for_ || fault_) return std::nullopt;
  if (refusal) outcome = fail(std::move(*refusal));
  return outcome;
}

Next Asker::parked() const {
  if (fault_) return fail(*fault_);
  const Approval& it = *waits_for_;
  return Ending{Status::parked,
                it.kind == question_kind ? concat("it waits for an answer: ", it.reason)
                                         : concat("the ", it.kind, " '", it.name, "' waits for approval",
                                                  it.reason.empty() ? "" : ": ", it.reason),
                "", it.id, it.kind};
}

}  // namespace tenon::agent
