#include "acp/asking.hpp"

#include "acp/updates.hpp"
#include "question.hpp"
#include "tenon/contracts/asking.hpp"

namespace tenon::acp {

void Editor::take_answer(const rpc::Message& message) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = open_.find(message.id.is_string() ? message.id : ""); found != open_.end())
    found->second = message.outcome;
  answered_.notify_all();
}

void Editor::note_call(std::string approval, std::string call) {
  const std::scoped_lock lock(mutex_);
  calls_[std::move(approval)] = std::move(call);
}

void Editor::give_up() {
  const std::scoped_lock lock(mutex_);
  has_given_up_ = true;
  answered_.notify_all();
}

void Editor::begin_turn() {
  const std::scoped_lock lock(mutex_);
  has_given_up_ = false;
  calls_.clear();
}

Result<Json> Editor::request(std::string_view method, Json params) {
  params["sessionId"] = session_;
  std::unique_lock lock(mutex_);
  const auto own = open_.emplace(concat(session_, ':', ++count_), std::nullopt).first;
  wire_.write(rpc::request(own->first, method, std::move(params)));
  answered_.wait(lock, [&] { return has_given_up_ || own->second; });
  const auto outcome = std::move(open_.extract(own).mapped());
  if (has_given_up_) return fail(Code::cancelled, "the question was cancelled");
  return *outcome ? Result<Json>(**outcome) : fail(Code::unavailable, outcome->error().message);
}

Result<Json> Editor::ask_permission(const agent::Approval& approval) {
  if (approval.kind == agent::question_kind)
    return fail(Code::unavailable, "the user's next message answers it");
  const Json details = approval.details.value_or(Json());
  Json options = Json::array();
  const auto offer = [&](const char* id, const char* name, const char* kind) {
    options.push_back({{"optionId", id}, {"name", name}, {"kind", kind}});
  };
  offer("once", "Allow", "allow_once");
  if (text_of(details, "risk") != "high") offer("always", "Always in this thread", "allow_always");
  if (is_true(details, "forProject")) offer("project", "Always in this project", "allow_always");
  if (is_true(details, "undoable")) offer("auto", "Allow all that can be undone", "allow_always");
  offer("no", "Reject", "reject_once");

  std::unique_lock lock(mutex_);
  Json call =
      tool_call(calls_.emplace(approval.id, approval.id).first->second, approval.name, approval.input, root_);
  lock.unlock();
  if (!approval.reason.empty()) call["title"] = concat(text_of(call, "title"), ": ", approval.reason);
  call["content"] = diffs_in(text_of(details, "preview"), root_);
  // Hunks leave out a move, a mode and a binary file, so the whole question comes too.
  if (call["content"].empty() || approval.name != "edit_file")
    call["content"].push_back(
        {{"type", "content"},
         {"content",
          {{"type", "text"}, {"text", concat("````\n", runs::approval_text(approval, false), "````")}}}});
  TENON_TRY(answer,
            request("session/request_permission", {{"toolCall", std::move(call)}, {"options", options}}));
  const auto chosen = text_of(member(answer, "outcome"), "optionId");
  const bool is_offered =
      std::ranges::any_of(options, [&](const Json& it) { return text_of(it, "optionId") == chosen; });
  if (!is_offered || chosen == "no") return encode(agent::Decision());
  return encode(agent::Decision{.approved = true,
                                .always = chosen == "always",
                                .turns_auto = chosen == "auto",
                                .for_project = chosen == "project"});
}

Result<Json> Editor::ask_forms(const Json& needs) {
  Json answers = Json::object();
  for (const auto& [name, need] : needs.items()) {
    if (!has_forms_ || text_of(need, "method") != asking::elicitation_method)
      return fail(Code::unavailable, "the editor cannot answer that");
    Json params = member(need, "params");
    params["mode"] = "form";
    TENON_TRY(answer, request(asking::elicitation_method, std::move(params)));
    answers[name] = std::move(answer);
  }
  return answers;
}

std::optional<Result<Reply>> Editor::ask(const Json& question) {
  const auto type = text_of(question, "type");
  const auto as_reply = [](Json it) { return Reply{std::move(it)}; };
  if (type == "inputOffered")
    return Reply{has_forms_ && text_of(question, "method") == asking::elicitation_method};
  if (type == "input") return ask_forms(member(question, "needs")).map(as_reply);
  if (type != "runApproval") return std::nullopt;
  return decode<agent::Approval>(question)
      .and_then([this](const agent::Approval& it) { return ask_permission(it); })
      .map(as_reply);
}

}  // namespace tenon::acp
