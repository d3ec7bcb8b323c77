#include "connection/inbox.hpp"

#include "tenon/codec.hpp"

namespace tenon::mcp {

std::int64_t Inbox::open() {
  const std::scoped_lock lock(mutex_);
  slots_[++last_id_];
  return last_id_;
}

std::deque<rpc::Message> Inbox::close(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  auto left = std::move(slots_.extract(id).mapped().messages);
  std::erase_if(left, [](const rpc::Message& message) { return !message.is_request(); });
  return left;
}

std::optional<rpc::Message> Inbox::deliver(rpc::Message message, std::int64_t about) {
  constexpr std::size_t most_unread = 1000;
  const std::scoped_lock lock(mutex_);
  if (message.method == "notifications/tools/list_changed") tools_changed_ = true;
  const Json& named = message.is_response() ? message.id : member(message.params, "progressToken");
  if (!named.is_null()) about = decode<std::int64_t>(named).value_or(-1);
  // A shared stream does not say which call a question is for. The newest is the likeliest.
  if (about == 0 && !message.is_response() && !slots_.empty()) about = slots_.rbegin()->first;
  const auto slot = slots_.find(about);
  if (slot == slots_.end() || (slot->second.messages.size() >= most_unread && !message.is_response()))
    return message.is_request() ? std::optional(std::move(message)) : std::nullopt;
  slot->second.messages.push_back(std::move(message));
  changed_.notify_all();
  return std::nullopt;
}

void Inbox::fail_one(std::int64_t id, Error error) {
  const std::scoped_lock lock(mutex_);
  if (const auto slot = slots_.find(id); slot != slots_.end() && !slot->second.failure)
    slot->second.failure = std::move(error);
  changed_.notify_all();
}

void Inbox::fail_all(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = error;
  changed_.notify_all();
}

bool Inbox::is_broken() {
  const std::scoped_lock lock(mutex_);
  return failure_.has_value();
}

bool Inbox::tools_changed() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(tools_changed_, false);
}

Result<rpc::Message> Inbox::next(std::int64_t id, Clock::time_point until) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_.at(id);
  const auto failed = [&] { return slot.failure || failure_; };
  changed_.wait_until(lock, until, [&] { return !slot.messages.empty() || failed(); });
  // A server that chatters must not hide a failure or the deadline, nor must those hide a response.
  if ((failed() || Clock::now() >= until) && std::ranges::none_of(slot.messages, &rpc::Message::is_response))
    return fail(slot.failure.value_or(failure_.value_or(Error{Code::timeout})));
  rpc::Message message = std::move(slot.messages.front());
  slot.messages.pop_front();
  return message;
}

}  // namespace tenon::mcp
