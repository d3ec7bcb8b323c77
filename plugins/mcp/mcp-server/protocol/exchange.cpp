#include "protocol/exchange.hpp"

namespace tenon::mcp {

Json server_identity() {
  return {{"name", "tenon"}, {"version", TENON_VERSION}};
}

tl::unexpected<rpc::Fault> as_fault(const Error& error) {
  const bool askers_fault = error.code == Code::validation || error.code == Code::not_found;
  return rpc::refuse(askers_fault ? rpc::invalid_params : rpc::internal_error,
                     concat(error.message, error.hint.empty() ? "" : ". ", error.hint), error_to_json(error));
}

void Exchange::send(const Json& message) const {
  if (!ended_) outlet_.send(message);
}

bool Exchange::end() {
  if (ended_.exchange(true)) return false;
  const std::scoped_lock lock(peer->mutex);
  peer->open.erase(request.id);
  return true;
}

void Exchange::finish(rpc::Outcome outcome) {
  if (!end()) return;
  if (outcome && terms.is_modern()) {
    outcome->emplace("resultType", "complete");
    (*outcome)["_meta"][server_key] = server_identity();
    const std::string& method = request.method;
    // What is served depends on the caller, and may change at any moment.
    if (text_of(*outcome, "resultType") == "complete" &&
        (method.ends_with("/list") || method == "resources/read" || method == "skills/get" ||
         method == "server/discover")) {
      outcome->update({{"ttlMs", 0}, {"cacheScope", "private"}});
    }
  }
  outlet_.finish(rpc::response(request.id, std::move(outcome)));
}

void Exchange::cancel() {
  if (!end()) return;
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  const auto stop = std::exchange(stop_, nullptr);
  lock.unlock();
  if (stop) stop();
  outlet_.finish(Json());
}

void Exchange::on_cancel(std::function<void()> stop) {
  std::unique_lock lock(mutex_);
  if (!cancelled_) {
    stop_ = std::move(stop);
    return;
  }
  lock.unlock();
  stop();
}

}  // namespace tenon::mcp
