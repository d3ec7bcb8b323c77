#include "connection/connection.hpp"

#include <set>

#include "connection/answers.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

/// Some legacy servers never answer what they do not know.
constexpr std::chrono::milliseconds patience_for_probe = 5s;
constexpr std::chrono::milliseconds patience_for_notes = 2s;
constexpr std::size_t most_pages = 1000;
constexpr std::size_t most_tools = 10'000;
constexpr int most_rounds = 50;

Json client_identity() {
  return {{"name", "tenon"}, {"version", TENON_VERSION}};
}

Error no_common_revision(const Json& offered) {
  return {Code::unavailable, concat("speaks only the revision ", excerpt(dump(offered))),
          concat("Tenon speaks ", modern_revision, ", ", join(legacy_revisions, ", "), '.')};
}

void show_notification(const Call& call, const rpc::Message& note) {
  if (note.method == "notifications/progress" && member(note.params, "progress").is_number()) {
    Json event = note.params;
    event.erase("progressToken");
    event["type"] = "progress";
    call.emit(event);
  } else if (note.method == "notifications/message" && text_of(note.params, "level") != "debug") {
    const Json& data = member(note.params, "data");
    call.emit({{"type", "log"},
               {"level", text_of(note.params, "level")},
               {"message", data.is_string() ? data : Json(dump(data))}});
  }
}

}  // namespace

Error error_of(const rpc::Fault& fault) {
  if (fault.code == refused_over_http || fault.code == session_lost)
    return {Code::unavailable, fault.message, "Check its URL and its log."};
  return {fault.code == rpc::invalid_params ? Code::validation : Code::unavailable,
          concat("answered with error ", fault.code, ": ", excerpt(fault.message)),
          "If its tools have changed, run `tenon mcp list --refresh`."};
}

Result<std::shared_ptr<Connection>> Connection::open(const Instance& instance, const std::string& name,
                                                     const Opener& opener, bool is_local,
                                                     const Errand& errand, bool legacy) {
  auto self = std::make_shared<Connection>(name, offered_capabilities(instance));
  self->is_local_ = is_local;
  TENON_TRY(transport, opener(self->inbox_));
  self->transport_ = std::move(transport);
  if (legacy) {
    TENON_CHECK(self->shake_hands(errand));
    return self;
  }
  const auto began = Clock::now();
  Errand probe = errand;
  if (self->is_local_) probe.patience = std::min(patience_for_probe, errand.patience / 2);
  const auto modern = self->discover(probe);
  if (modern == true) return self;
  // Others end at a request that comes before the handshake.
  if (!modern && self->is_local_ && self->is_broken())
    return open(instance, name, opener, true, errand, true);
  const bool silent = !modern && self->is_local_ && modern.error().code == Code::timeout;
  if (!modern && !silent) return fail(modern.error());
  Errand rest = errand;
  rest.patience -= std::min(rest.patience / 2,
                            std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - began));
  const auto greeted = self->shake_hands(rest);
  // It may be a modern one that was slow to start.
  if (greeted || (silent && greeted.error().code != Code::timeout && self->discover(probe) == true))
    return self;
  return fail(greeted.error());
}

Result<bool> Connection::discover(const Errand& errand) {
  revision_ = modern_revision;
  for (const bool last_try : {false, true}) {
    TENON_TRY(outcome, request(errand, "server/discover", Json::object()));
    const bool negotiates = !outcome && outcome.error().code == unsupported_revision;
    if (!outcome && !negotiates) return false;
    const Json& offered =
        outcome ? member(*outcome, "supportedVersions") : member(outcome.error().data, "supported");
    if (!has(offered, Json(modern_revision))) {
      const auto is_offered = [&](std::string_view revision) { return has(offered, Json(revision)); };
      if (offered.empty() || std::ranges::any_of(legacy_revisions, is_offered)) return false;
      return fail(no_common_revision(offered));
    }
    if (outcome) {
      greeting_ = *outcome;
      return true;
    }
    if (last_try) return fail(error_of(outcome.error()));
  }
  return false;
}

Result<> Connection::shake_hands(const Errand& errand) {
  revision_.clear();
  TENON_TRY(hello, request(errand, "initialize",
                           {{"protocolVersion", legacy_revisions[0]},
                            {"capabilities", capabilities_},
                            {"clientInfo", client_identity()}}));
  if (!hello) return fail(error_of(hello.error()));
  if (!has(legacy_revisions, text_of(*hello, "protocolVersion")))
    return fail(no_common_revision(member(*hello, "protocolVersion")));
  revision_ = text_of(*hello, "protocolVersion");
  greeting_ = *hello;
  TENON_CHECK(transport_->send({rpc::notification("notifications/initialized"), errand.link,
                                Clock::now() + errand.patience, revision_}));
  return {};
}

Result<> Connection::tell(const Link& link, Json message) {
  TENON_CHECK(transport_->send({std::move(message), link, Clock::now() + patience_for_notes, revision_}));
  return {};
}

Result<rpc::Outcome> Connection::request(const Errand& errand, std::string_view method, Json params,
                                         const Mirrors& mirrors) {
  const std::int64_t id = inbox_.open();
  const bool is_call = method == "tools/call";
  if (is_call) params["_meta"]["progressToken"] = id;
  if (revision_ == modern_revision) {
    params["_meta"].update({{revision_key, revision_},
                            {capabilities_key, capabilities_},
                            {client_key, client_identity()},
                            {log_level_key, "info"}});
  }
  auto outcome =
      transport_->send({rpc::request(id, method, std::move(params)), errand.link, {}, revision_, mirrors})
          .and_then([&](const Transport::Underway& /*kept*/) { return await(errand, id); });
  // The errand's own call may be cancelled.
  const Link own(errand.link.abi(), 0);
  for (const auto& left : inbox_.close(id)) std::ignore = tell(own, unattended_response(left));
  if (outcome && !*outcome && outcome->error().code == session_lost)
    inbox_.fail_all(error_of(outcome->error()));
  if (outcome) return outcome;

  const Code why = outcome.error().code;
  // A modern server over HTTP takes the closed stream for that.
  if (is_call && (why == Code::timeout || why == Code::cancelled) &&
      (is_local_ || revision_ != modern_revision))
    std::ignore = tell(own, rpc::notification("notifications/cancelled", {{"requestId", id}}));
  if (why != Code::timeout || !outcome.error().message.empty()) return outcome;
  return fail(Code::timeout, concat("gave no answer to ", method, " in time", transport_->symptoms()),
              concat("If it is only slow, raise its ", is_call ? "timeoutSeconds" : "startSeconds",
                     " in mcpServers."));
}

Result<rpc::Outcome> Connection::await(const Errand& errand, std::int64_t id) {
  CancelWatch watch;
  if (errand.call != nullptr)
    watch = errand.call->on_cancel([&] { inbox_.fail_one(id, {Code::cancelled, "was told to stop"}); });
  for (auto until = Clock::now() + errand.patience;;) {
    auto next = inbox_.next(id, until);
    if (!next && next.error().code == Code::timeout && errand.was_held_up()) {
      until = Clock::now() + errand.patience;
      continue;
    }
    TENON_TRY(message, std::move(next));
    if (message.is_response()) return std::move(message.outcome);
    const bool attended = errand.call != nullptr && message.method != "ping";
    if (message.is_request()) {
      TENON_CHECK(tell(errand.link,
                       attended ? rpc::response(message.id, answer_server(*errand.call, name_, message.method,
                                                                          message.params))
                                : unattended_response(message)));
    } else if (attended) {
      show_notification(*errand.call, message);
    }
    if (attended && (message.is_request() || message.method == "notifications/progress"))
      until = Clock::now() + errand.patience;
  }
}

Result<std::vector<Json>> Connection::list(const Errand& errand, const std::string& what) {
  const bool templates = what == "resourceTemplates";
  std::vector<Json> items;
  std::set<Json> cursors;
  if (what == "tools") inbox_.tools_changed();
  for (Json params = Json::object();
       member(greeting_, "capabilities").contains(templates ? "resources" : what);) {
    TENON_TRY(page, request(errand, templates ? "resources/templates/list" : what + "/list", params));
    if (!page) return fail(error_of(page.error()));
    if (!member(*page, what).is_array())
      return fail(Code::unavailable, concat("gave a list of ", what, " that is none"),
                  "Report this to its author.");
    if (items.size() + (*page)[what].size() > most_tools)
      return fail(Code::unavailable, concat("has more than ", most_tools, ' ', what), "Have it offer fewer.");
    for (Json& item : (*page)[what]) items.push_back(std::move(item));
    if (!member(*page, "nextCursor").is_string()) break;
    params["cursor"] = (*page)["nextCursor"];
    if (!cursors.insert(params["cursor"]).second || cursors.size() == most_pages)
      return fail(Code::unavailable,
                  concat("has a list of ", what, " that does not end within ", most_pages, " pages"),
                  "Report this to its author.");
  }
  return items;
}

Result<rpc::Outcome> Connection::call(const Errand& errand, std::string_view method, Json params,
                                      const Mirrors& mirrors) {
  if (revision_ != modern_revision) transport_->listen();
  for (int round = 0; round < most_rounds; ++round) {
    auto outcome = request(errand, method, params, mirrors);
    if (!outcome && outcome.error().code == Code::timeout) give_up_if_hung(errand);
    if (!outcome || !*outcome || text_of(**outcome, "resultType") != "input_required") return outcome;
    params.erase("requestState");
    params.erase("inputResponses");
    if ((*outcome)->contains("requestState")) params["requestState"] = (**outcome)["requestState"];
    for (const auto& [name, need] : member(**outcome, "inputRequests").items()) {
      auto answer = answer_server(*errand.call, name_, text_of(need, "method"), member(need, "params"));
      if (!answer) {
        return fail(
            Code::forbidden,
            concat("needs ", excerpt(text_of(need, "method")), ", but ", excerpt(answer.error().message)),
            "For sampling, set `model`, and approve it or set permissions.mcp.sampling.");
      }
      params["inputResponses"][name] = std::move(*answer);
    }
  }
  return fail(Code::unavailable, concat("still asks for more after ", most_rounds, " rounds"),
              "Report this to its author.");
}

/// One that is only slow keeps its state. Any response will do.
void Connection::give_up_if_hung(const Errand& errand) {
  if (!is_local_) return;
  const auto alive = request({errand.link, nullptr, std::min(errand.patience, patience_for_notes)},
                             revision_ == modern_revision ? "server/discover" : "ping", Json::object());
  if (!alive) inbox_.fail_all({Code::unavailable, "hangs, and is started anew", "Call it again."});
}

}  // namespace tenon::mcp
