#include "journal/approvals.hpp"

#include "common/changes.hpp"
#include "common/previews.hpp"
#include "journal/tables.hpp"
#include "tenon/support/file.hpp"

namespace tenon::agent {
namespace {

Approval approval_of(std::string id, std::string run, const Json& question, std::int64_t expires) {
  Approval made{std::move(id),
                std::move(run),
                Standing::pending,
                utc_text(expires),
                std::string(text_of(question, "kind")),
                std::string(text_of(question, "name")),
                member(question, "input"),
                std::string(text_of(question, "reason"))};
  if (question.contains("details")) made.details = question["details"];
  return made;
}

/// Without the details that only say which answers can be given, or why it is asked.
Json what_is_shown(const Json& details) {
  Json shown = details.is_object() ? details : Json::object();
  for (const char* key : {"always", "undoable", "setting", "byRule", preview_changed_key}) shown.erase(key);
  return shown;
}

Result<std::vector<StoredApproval>> select_approvals(const Link& link, std::string_view rest,
                                                     std::vector<Json> params) {
  TENON_TRY(found, db::query(link,
                             concat("SELECT a.id, a.run, a.question, a.expires, a.status, a.always, a.reason "
                                    "FROM agent_approvals a ",
                                    rest),
                             std::move(params)));
  std::vector<StoredApproval> stored;
  for (const db::Row& row : found.rows) {
    TENON_TRY(question, parse_json(row[2].get_ref<const std::string&>()));
    Approval approval = approval_of(row[0], row[1], question, row[3]);
    approval.status = enum_named<Standing>(row[4].get<std::string>()).value_or(Standing::expired);
    if (approval.status != Standing::rejected && row[3] <= now_ms()) approval.status = Standing::expired;
    stored.push_back({std::move(approval), (row[5].get<int>() & 1) != 0, row[6], (row[5].get<int>() & 2) != 0,
                      (row[5].get<int>() & 4) != 0});
  }
  return stored;
}

}  // namespace

Result<std::optional<StoredApproval>> find_approval(const Link& link, const std::string& run,
                                                    const std::string& call, const Json& question) {
  TENON_TRY(found,
            select_approvals(link, "WHERE run = $1 AND call_key = $2 ORDER BY expires DESC", {run, call}));
  for (auto& stored : found) {
    const Approval& it = stored.approval;
    // What the person saw counts too: the same call may have come to mean other commands.
    const Json& details = member(question, "details");
    const bool same_words = it.reason == text_of(question, "reason") &&
                            what_is_shown(it.details.value_or(Json())) == what_is_shown(details);
    // A command that starts again may come to another of its files first.
    const bool same = it.kind == text_of(question, "kind") && it.name == text_of(question, "name") &&
                      it.input == member(question, "input") &&
                      (same_words || (details.contains("changes") && is_true(details, "undoable")));
    if (it.status == Standing::rejected || (same && it.status != Standing::expired)) return std::move(stored);
  }
  return std::nullopt;
}

Result<bool> preview_has_changed(const Link& link, const std::string& run, const std::string& call,
                                 const Json& question) {
  TENON_TRY(found, select_approvals(link, "WHERE run = $1 AND call_key = $2 ORDER BY expires DESC LIMIT 1",
                                    {run, call}));
  if (found.empty()) return false;
  const Approval& last = found[0].approval;
  const Json details = last.details.value_or(Json());
  return details.contains("preview") && last.reason == text_of(question, "reason") &&
         details["preview"] != member(member(question, "details"), "preview");
}

std::pair<Approval, db::Statement> new_approval(const std::string& run, const std::string& call,
                                                const Json& question, double hours) {
  const auto expires = now_ms() + static_cast<std::int64_t>(hours * 3'600'000);
  Approval approval = approval_of(random_token().substr(0, 12), run, question, expires);
  db::Statement insert{"INSERT INTO agent_approvals VALUES ($1, $2, $3, $4, 'pending', 0, '', $5)",
                       {approval.id, run, call, dump(question), expires}};
  return {std::move(approval), std::move(insert)};
}

Result<std::vector<Approval>> waiting_approvals(const Call& call, const Listing& wanted) {
  TENON_TRY(found,
            select_approvals(
                call,
                concat("JOIN agent_runs r ON r.id = a.run WHERE a.status = 'pending' AND a.expires > $1 ",
                       wanted.all ? "" : "AND r.root = $3 ", "ORDER BY a.expires DESC LIMIT $2"),
                {now_ms(), wanted.limit, call.instance().root().native()}));
  std::vector<Approval> waiting;
  waiting.reserve(found.size());
  for (auto& stored : found) waiting.push_back(std::move(stored.approval));
  return waiting;
}

Result<Approval> decide_approval(const Link& link, const Decision& decision) {
  TENON_TRY(id, complete_id(link, "agent_approvals", decision.id, "approval",
                            "`tenon approval list` shows those that wait."));
  if (decision.approved && trim(decision.reason).empty()) {
    TENON_TRY(waiting, select_approvals(link, "WHERE id = $1", {id}));
    if (const Approval& it = waiting.at(0).approval;
        it.kind == question_kind && it.status == Standing::pending)
      return fail(
          Code::validation, concat(id, " is a question, which needs an answer: ", it.reason),
          concat("Run `tenon approval answer ", id, " TEXT`, or over HTTP send the answer as `reason`."));
  }
  const db::Statement update{
      "UPDATE agent_approvals SET status = $2, always = $3, reason = $4 "
      "WHERE id = $1 AND status = 'pending' AND expires > $5",
      {id, decision.approved ? "approved" : "rejected",
       (decision.always ? 1 : 0) | (decision.turns_auto ? 2 : 0) | (decision.for_project ? 4 : 0),
       decision.reason, now_ms()}};
  TENON_TRY(updated,
            db::run(link, {.statements = {update}, .notices = {changes::notice(changes::Topic::runs)}}));
  TENON_TRY(found, select_approvals(link, "WHERE id = $1", {id}));
  Approval& approval = found.at(0).approval;
  if (updated.at(0).changes == 1) return std::move(approval);
  return fail(Code::conflict,
              concat("approval ", id, approval.status == Standing::expired ? " has " : " is already ",
                     name_of(approval.status)),
              concat("If the run has not ended, `tenon history resume ", approval.run, "` goes on with it."));
}

Result<bool> is_decided(const Link& link, const std::string& id) {
  TENON_TRY(found, select_approvals(link, "WHERE id = $1", {id}));
  return !found.empty() && has(std::array{Standing::approved, Standing::rejected}, found[0].approval.status);
}

db::Statement overrule_approval(const Decision& refusal) {
  return {"UPDATE agent_approvals SET status = 'rejected', always = 0, reason = $2 WHERE id = $1",
          {refusal.id, refusal.reason}};
}

db::Statement withdraw_approvals_of_call(const std::string& run, const std::string& call) {
  return {
      "UPDATE agent_approvals SET status = 'expired' WHERE run = $1 AND call_key = $2 AND status = 'pending'",
      {run, call}};
}

db::Statement withdraw_approvals(const std::string& thread) {
  return {
      "UPDATE agent_approvals SET status = 'expired' WHERE status = 'pending' AND run IN (SELECT id FROM "
      "agent_runs WHERE thread = $1 OR top_thread = $1)",
      {thread}};
}

}  // namespace tenon::agent
