#include "methods/methods.hpp"

namespace tenon::mcp {

rpc::Outcome subscribe(Endpoint& endpoint, Job& job) {
  const Json& uri = job.asked().param("uri");
  if (!uri.is_string()) return rpc::refuse(rpc::invalid_params, "a subscription needs a uri");
  const auto added = endpoint.listeners.subscribe(*job.asked().peer->listener, job.rights(), uri);
  if (!added) return as_fault(added.error());
  return Json::object();
}

rpc::Outcome unsubscribe(Endpoint& /*endpoint*/, Job& job) {
  Listener& listener = *job.asked().peer->listener;
  const std::scoped_lock lock(listener.mutex);
  listener.resources.erase(std::string(text_of(job.asked().request.params, "uri")));
  return Json::object();
}

void listen(Endpoint& endpoint, const std::shared_ptr<Exchange>& exchange) {
  const Json& wanted = exchange->param("notifications");
  const auto uris = decode<std::optional<std::vector<std::string>>>(member(wanted, "resourceSubscriptions"));
  if (!wanted.is_object() || !uris)
    return exchange->finish(rpc::refuse(rpc::invalid_params, "`notifications` must say what to listen for"));

  Json granted = Json::object();
  std::vector<std::string> lists;
  for (const std::string list : {"tools", "prompts", "resources"}) {
    if (!is_true(wanted, list + "ListChanged")) continue;
    granted[list + "ListChanged"] = true;
    lists.push_back(list);
  }
  if (*uris) granted["resourceSubscriptions"] = **uris;
  const auto listener = std::make_shared<Listener>();
  Result<> added;
  for (const auto& uri : uris->value_or(std::vector<std::string>()))
    added = added.and_then([&] { return endpoint.listeners.subscribe(*listener, *exchange->rights, uri); });
  if (added) added = endpoint.listeners.add(listener, exchange->rights, lists);
  if (!added) return exchange->finish(as_fault(added.error()));

  const auto notify = [exchange](const std::string& method, Json params) {
    params["_meta"][subscription_key] = exchange->request.id;
    exchange->send(rpc::notification(method, std::move(params)));
  };
  {
    // A change that follows the acknowledgement at once must wait here, or it would find nobody to tell.
    const std::scoped_lock lock(listener->mutex);
    notify("notifications/subscriptions/acknowledged", {{"notifications", std::move(granted)}});
    listener->notify = notify;
  }
  exchange->on_cancel(
      [&endpoint, weak = std::weak_ptr(listener)] { endpoint.listeners.remove(weak.lock()); });
}

}  // namespace tenon::mcp
