// How a job puts its calls' questions to the client.
#include "protocol/approvals.hpp"
#include "protocol/job.hpp"
#include "tenon/support/file.hpp"

namespace tenon::mcp {
namespace {

constexpr std::chrono::minutes patience_for_answers{30};

/// Null where the client has declared all that the need takes, else the capabilities that it lacks.
Json capability_lacking(const Json& declared, const asking::Need& need) {
  const std::string name = need.method.substr(0, need.method.find('/'));
  const Json& given = member(declared, name);
  std::string part;
  if (need.method == asking::elicitation_method) part = text_of(need.params, "mode", "form");
  if (need.params.contains("tools")) part = "tools";
  // A client that names no mode takes forms.
  if (part == "form" && !given.contains("url")) part.clear();
  if (given.is_object() && (part.empty() || given.contains(part))) return {};
  return {{name, part.empty() ? Json::object() : Json{{part, Json::object()}}}};
}

std::string approval_message(const Json& question) {
  const Json& details = member(question, "details");
  std::string text = concat("Allow the ", text_of(question, "kind"), " '", text_of(question, "name"), "'?");
  if (details.contains("risk")) text += concat(" Risk: ", text_of(details, "risk"), '.');
  if (!text_of(question, "reason").empty()) text += concat(" Why it asks: ", text_of(question, "reason"));
  const auto preview = text_of(details, "preview");
  return printable(
      concat(text, "\n\n", preview.empty() ? dump(member(question, "input"), 2) : std::string(preview)));
}

}  // namespace

Result<Reply> Job::answer(const Json& question) {
  const auto type = text_of(question, "type");
  const auto as_reply = [](Json json) { return Reply{std::move(json)}; };
  const std::scoped_lock one_at_a_time(asking_);
  if (type == "approval") return approve(question).map(as_reply);
  if (type == "inputOffered")
    return Reply{capability_lacking(current()->terms.capabilities, {std::string(text_of(question, "method"))})
                     .is_null()};
  if (type == "input") {
    return decode<asking::Needs>(member(question, "needs"))
        .and_then([this](const asking::Needs& needs) { return gather(needs); })
        .map(as_reply);
  }
  // The terminal above belongs to the protocol, or to somebody else.
  return fail(Code::unavailable, concat("an MCP client cannot be asked a question of the type '", type, "'"),
              "Run it at a terminal.");
}

Result<Json> Job::approve(const Json& question) {
  std::unique_lock lock(mutex_);
  const tenon_call prompted = may_change_ ? nested_ : 0;
  lock.unlock();
  if (rights().assume_yes ||
      (rights().approvals == Approvals::client && is_covered_by_client(question, prompted)))
    return Json{{"approved", true}};
  const std::string subject = concat(text_of(question, "kind"), " '", text_of(question, "name"), "'");
  const auto reason = text_of(question, "reason");
  const std::string ways = how_to_allow(question, prompted, rights());
  const auto need =
      asking::form(approval_message(question), {{"type", "object"}, {"properties", Json::object()}});
  if (!capability_lacking(current()->terms.capabilities, need).is_null()) {
    return fail(Code::approval_required,
                concat(subject, " needs approval", reason.empty() ? "" : ": ", reason),
                concat("This MCP client has no elicitation to ask with. ", ways));
  }
  // Under a name that could be guessed, a client might send the answer before anyone has seen the question.
  const std::string name = "approval-" + random_token();
  TENON_TRY(answers, gather({{name, need}}).map_error([&](Error error) {
    if (error.code == Code::forbidden) error.hint += concat(' ', ways);
    return error;
  }));
  if (text_of(answers[name], "action") == "accept") return Json{{"approved", true}};
  // A client with nobody at it declines by itself.
  return fail(Code::forbidden,
              concat(subject, " was not approved", reason.empty() ? "" : ". Why it asked: ", reason),
              concat("Do not repeat it unchanged. ", ways));
}

Result<Json> Job::gather(const asking::Needs& needs) {
  const Terms terms = current()->terms;
  for (const auto& [name, need] : needs) {
    if (!has(std::array{asking::elicitation_method, asking::sampling_method, asking::roots_method},
             need.method)) {
      return fail(Code::validation, concat("an MCP client cannot be asked for '", need.method, "'"),
                  "Ask for an elicitation, a sample or its roots.");
    }
    Json lacking = capability_lacking(terms.capabilities, need);
    if (lacking.is_null()) continue;
    const std::string missing = lacking.begin().key();
    const std::scoped_lock lock(mutex_);
    if (terms.is_modern()) lacking_ = std::move(lacking);
    return fail(Code::unavailable, concat("this MCP client offers no ", missing), "Use a client that does.");
  }
  if (terms.is_modern()) return gather_by_rounds(needs);
  Json answers = Json::object();
  for (const auto& [name, need] : needs) {
    TENON_TRY(given, request_of_client(need));
    answers[name] = std::move(given);
  }
  return answers;
}

std::optional<rpc::Fault> Job::lack() {
  const std::scoped_lock lock(mutex_);
  if (lacking_.is_null()) return std::nullopt;
  return rpc::Fault{missing_capability,
                    concat("this request needs the capability ", lacking_.begin().key()),
                    {{"requiredCapabilities", lacking_}}};
}

Result<> Job::await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& arrived) {
  if (!changed_.wait_for(lock, patience_for_answers, [&] { return cancelled_ || arrived(); })) {
    return fail(Code::timeout,
                concat("the MCP client gave no answer in ", patience_for_answers.count(), " minutes"),
                "Call it again.");
  }
  if (cancelled_) return fail(Code::cancelled, "the call was cancelled");
  return {};
}

Result<Json> Job::gather_by_rounds(asking::Needs needs) {
  Json gathered = Json::object();
  while (true) {
    std::unique_lock lock(mutex_);
    std::erase_if(needs, [&](const auto& need) {
      if (!answers_.contains(need.first)) return false;
      gathered[need.first] = std::move(answers_[need.first]);
      answers_.erase(need.first);
      return true;
    });
    if (needs.empty()) return gathered;
    const auto asking = current_;
    lock.unlock();

    TENON_TRY(state, jobs_.pause(shared_from_this()));
    asking->finish(
        Json{{"resultType", "input_required"}, {"inputRequests", encode(needs)}, {"requestState", state}});
    lock.lock();
    const auto repeated = await(lock, [&] { return current_ != asking; });
    lock.unlock();
    if (repeated) continue;
    jobs_.forget(state);
    cancel();  // Nobody waits for its result any more.
    return fail(repeated.error());
  }
}

Result<Json> Job::request_of_client(const asking::Need& need) {
  Peer& peer = *first_->peer;
  const auto response = std::make_shared<std::optional<rpc::Outcome>>();
  std::unique_lock of_peer(peer.mutex);
  const Json id = ++peer.last_id;
  peer.awaited[id] = [self = shared_from_this(), response](rpc::Outcome given) {
    const std::scoped_lock lock(self->mutex_);
    *response = std::move(given);
    self->changed_.notify_all();
  };
  of_peer.unlock();

  first_->send(rpc::request(id, need.method, need.params));
  std::unique_lock lock(mutex_);
  const auto arrived = await(lock, [&] { return response->has_value(); });
  lock.unlock();
  of_peer.lock();
  peer.awaited.erase(id);
  of_peer.unlock();
  TENON_CHECK(arrived);
  if (**response) return std::move(***response);
  return fail(Code::forbidden,
              concat("the MCP client refused ", need.method, ": ", (*response)->error().message),
              "Do not repeat it unchanged.");
}

}  // namespace tenon::mcp
