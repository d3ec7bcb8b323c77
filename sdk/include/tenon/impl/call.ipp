// The bodies of call.hpp.
#pragma once

#include "tenon/call.hpp"

namespace tenon {

void detail::CancelList::fire(void* context) noexcept {
  // A callback may finish the call, which lets go of the list.
  const auto self = *static_cast<std::shared_ptr<CancelList>*>(context);
  const std::scoped_lock lock(self->mutex);
  self->fired = true;
  for (auto& waiting : self->callbacks) {
    if (const auto callback = std::exchange(waiting, nullptr)) callback();
  }
}

CallInfo Call::info() const {
  Result<Reply> outcome;
  const tenon_sink sink = detail::sink_into(outcome);
  abi()->info(abi(), id(), &sink);
  return outcome ? decode<CallInfo>(std::move(outcome->json)).value_or(CallInfo{}) : CallInfo{};
}

Result<std::size_t> Call::read(std::span<char> buffer) const {
  const auto count = abi()->read(abi(), id(), buffer.data(), buffer.size());
  if (count <= 0) TENON_CHECK(proceed());
  if (count < 0) return fail(Code::unavailable, "the input stream broke", "Send it again.");
  return static_cast<std::size_t>(count);
}

Result<std::string> Call::read_all(std::size_t limit) const {
  std::string content;
  std::array<char, 16384> buffer{};
  while (content.size() <= limit) {
    TENON_TRY(count, read(buffer));
    if (count == 0) return content;
    content.append(buffer.data(), count);
  }
  return fail(Code::validation, concat("the input is larger than ", limit, " bytes"), "Send less at once.");
}

Result<> Call::proceed() const {
  if (!cancelled()) return {};
  if (info().remaining_ms == 0U)
    return fail(Code::timeout, "the call ran out of time", "Allow it more time.");
  return fail(Code::cancelled, "the call was cancelled");
}

CancelWatch Call::on_cancel(std::function<void()> callback) {
  std::call_once(watching_, [&] {
    cancel_list_ = std::make_shared<detail::CancelList>();
    abi()->on_cancel(abi(), id(), detail::CancelList::fire, &cancel_list_);
  });
  const auto list = cancel_list_;
  const std::scoped_lock lock(list->mutex);
  if (list->fired) {
    callback();
    return {};
  }
  list->callbacks.push_back(std::move(callback));
  return {list, list->callbacks.size() - 1};
}

void Call::send(const Result<Reply>& outcome) const {
  detail::send_outcome(outcome,
                       [host = abi(), call = id()](tenon_status status, const tenon_payload* payload) {
                         host->finish(host, call, status, payload);
                       });
}

void Call::finish(Error error) const {
  send(fail(std::move(error)));
}

void Call::succeed(Json result) {
  reply_.json = std::move(result);
  send(std::move(reply_));
}

}  // namespace tenon
