#include "protocol/endpoint.hpp"

#include "methods/methods.hpp"

namespace tenon::mcp {
namespace {

enum class Generation : std::uint8_t { legacy, modern, both };

struct Method {
  std::string_view name;
  rpc::Outcome (*serve)(Endpoint&, Job&) = nullptr;
  Generation generation = Generation::both;
  bool may_ask = false;
  /// Its empty answer waits for no thread, since a client takes a late one for a dead server.
  bool at_once = false;
};

constexpr std::array methods{
    Method{"tools/call", call_tool, Generation::both, true},
    Method{"tools/list", list_tools},
    Method{"prompts/get", get_prompt, Generation::both, true},
    Method{"prompts/list", list_prompts},
    Method{"resources/read", read_resource, Generation::both, true},
    Method{"resources/list", list_resources},
    Method{"resources/templates/list", list_resource_templates},
    Method{"skills/list", list_skills},
    Method{"skills/get", get_skill},
    Method{"completion/complete", complete},
    Method{"server/discover", discover, Generation::modern},
    Method{"subscriptions/listen", nullptr, Generation::modern},
    Method{"initialize", initialize, Generation::legacy},
    Method{.name = "ping", .generation = Generation::legacy, .at_once = true},
    Method{"logging/setLevel", acknowledge, Generation::legacy},
    Method{"resources/subscribe", subscribe, Generation::legacy},
    Method{"resources/unsubscribe", unsubscribe, Generation::legacy},
};

using Agreed = tl::expected<Terms, rpc::Fault>;

tl::unexpected<rpc::Fault> unknown_log_level() {
  return rpc::refuse(rpc::invalid_params, concat("a log level is one of ", join(log_levels, ", ")));
}

Agreed modern_terms(const Exchange& exchange) {
  const Json& revision = exchange.meta(revision_key);
  if (revision.is_string() && revision != Json(modern_revision)) {
    return rpc::refuse(unsupported_revision,
                       concat("only revision ", modern_revision, " works without `initialize`"),
                       {{"requested", revision}, {"supported", supported_revisions()}});
  }
  if (!revision.is_string() || !exchange.meta(capabilities_key).is_object())
    return rpc::refuse(rpc::invalid_params,
                       concat("_meta must hold ", revision_key, " and ", capabilities_key));
  Terms terms{revision, exchange.meta(capabilities_key),
              std::string(text_of(exchange.param("_meta"), log_level_key))};
  if (!exchange.meta(log_level_key).is_null() && !has(log_levels, terms.log_level))
    return unknown_log_level();
  return terms;
}

/// What changes the terms does so here, in the order of arrival.
Agreed legacy_terms(const Exchange& exchange) {
  const auto& [id, method, params, outcome] = exchange.request;
  const std::scoped_lock lock(exchange.peer->mutex);
  Terms& terms = exchange.peer->handshake;
  if (method == "initialize") {
    const auto wanted = text_of(params, "protocolVersion");
    if (wanted.empty()) return rpc::refuse(rpc::invalid_params, "initialize needs a protocolVersion");
    terms = {std::string(has(legacy_revisions, wanted) ? wanted : legacy_revisions[0]),
             member(params, "capabilities"), "info"};
  }
  if (terms.revision.empty() && method != "ping")
    return rpc::refuse(rpc::invalid_params,
                       concat("send `initialize` first, or put ", revision_key, " into _meta"));
  if (method == "logging/setLevel") {
    if (!has(log_levels, text_of(params, "level"))) return unknown_log_level();
    terms.log_level = text_of(params, "level");
  }
  return terms;
}

tl::expected<const Method*, rpc::Fault> admit(Exchange& exchange) {
  auto terms = claims_modern(exchange.request) ? modern_terms(exchange) : legacy_terms(exchange);
  if (!terms) return tl::unexpected(std::move(terms.error()));
  exchange.terms = std::move(*terms);
  const auto* method = std::ranges::find(methods, exchange.request.method, &Method::name);
  const auto other = exchange.terms.is_modern() ? Generation::legacy : Generation::modern;
  if (method == methods.end() || method->generation == other) {
    return rpc::refuse(rpc::method_not_found, concat("there is no method '", exchange.request.method,
                                                     "' in revision ", exchange.terms.revision));
  }
  const Json& answers = exchange.param("inputResponses");
  if (exchange.request.params.contains("inputResponses") &&
      (!answers.is_object() || !std::ranges::all_of(answers, std::mem_fn(&Json::is_object)))) {
    return rpc::refuse(rpc::invalid_params, "inputResponses must be an object of results");
  }
  return method;
}

}  // namespace

bool claims_modern(const rpc::Message& request) {
  return request.method == "server/discover" || member(request.params, "_meta").contains(revision_key);
}

void Endpoint::take(Peer& peer, rpc::Message message) {
  std::unique_lock lock(peer.mutex);
  if (message.is_response()) {
    const auto waiting = peer.awaited.extract(message.id);
    lock.unlock();
    if (waiting) waiting.mapped()(std::move(message.outcome));
  } else if (message.method == "notifications/cancelled") {
    const auto found = peer.open.find(member(message.params, "requestId"));
    const auto exchange = found == peer.open.end() ? nullptr : found->second.lock();
    lock.unlock();
    if (exchange) exchange->cancel();
  }
}

std::function<void()> Endpoint::take(const std::shared_ptr<Exchange>& exchange) {
  const auto refuse = [&](tl::unexpected<rpc::Fault> fault) {
    exchange->finish(std::move(fault));
    return nullptr;
  };
  const auto method = admit(*exchange);
  if (!method) return refuse(tl::unexpected(method.error()));
  if ((*method)->at_once) {
    exchange->finish(Json::object());
    return nullptr;
  }
  {
    const std::scoped_lock lock(exchange->peer->mutex);
    exchange->peer->open[exchange->request.id] = exchange;
  }
  if ((*method)->serve == nullptr) return [this, exchange] { listen(*this, exchange); };
  if ((*method)->may_ask && exchange->request.params.contains("requestState")) {
    const auto paused = jobs_.take_paused(*exchange);
    if (!paused) {
      return refuse(rpc::refuse(rpc::invalid_params,
                                "the requestState is used up, has expired or belongs to another request. "
                                "Send the request without it."));
    }
    paused->attach(exchange);
    return nullptr;
  }
  auto job = std::make_shared<Job>(link_, jobs_, exchange);
  job->attach(exchange);
  jobs_.add(job);
  return [this, job = std::move(job), serve = (*method)->serve] {
    try {
      job->finish(serve(*this, *job));
    } catch (...) {
      job->finish(as_fault(current_error()));
    }
    jobs_.remove(job);
  };
}

void Endpoint::drop(Peer& peer) {
  std::unique_lock lock(peer.mutex);
  const auto open = peer.open;
  lock.unlock();
  listeners.remove(peer.listener);
  for (const auto& [id, weak] : open) {
    if (const auto exchange = weak.lock()) exchange->cancel();
  }
}

}  // namespace tenon::mcp
