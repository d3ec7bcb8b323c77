#include "questions.hpp"

#include "common/draining.hpp"
#include "routes.hpp"
#include "tenon/support/file.hpp"

namespace tenon::api {
namespace {

/// Each holds one of the server's handlers, and an answer needs another.
constexpr std::size_t most_waiting = 128;

Result<Reply> take_answer(const server::Request& request, Call& call) {
  TENON_TRY(given, body_as<Answered>(call));
  TENON_TRY(bytes, given.raw());
  Result<Reply> answer = Reply{std::move(given.answer), std::move(bytes)};
  if (given.error) answer = fail(error_from_json(*given.error));
  TENON_CHECK(call.state<Questions>().answer(std::string(request.param("id")),
                                             identity_of(call.info().caller), std::move(answer)));
  return server::reply({204});
}

}  // namespace

Questions::Patience Questions::patience() {
  const std::scoped_lock lock(mutex_);
  return Patience(drains_);
}

Result<Reply> Questions::ask(const Terms& terms, const std::function<void(const std::string&)>& send) {
  const std::string id = random_token() + random_token();
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= most_waiting)
    return fail(Code::conflict, concat(most_waiting, " questions wait for an answer already"),
                "Answer one, or try again later.");
  const auto place = waiting_.emplace(id, Waiting{terms.asked}).first;
  const auto is_drained = [&] { return terms.patience->drains_ != drains_; };
  if (!terms.patience->over_ && !is_drained()) {
    lock.unlock();
    send(id);
    lock.lock();
  }
  const auto settled = [&] { return terms.patience->over_ || is_drained() || place->second.answer; };
  changed_.wait_until(lock, terms.deadline.value_or(std::chrono::steady_clock::time_point::max()), settled);
  auto answer = std::move(waiting_.extract(place).mapped().answer);
  if (answer) return std::move(*answer);
  if (is_drained() && !terms.patience->over_) {
    return fail(Error{Code::unavailable, "the server stopped before an answer came",
                      "Try again once it is back.", ErrorDetail{std::string(server_stopped)}});
  }
  return fail(Code::cancelled, "the call ended before an answer came");
}

void Questions::drain() {
  const std::scoped_lock lock(mutex_);
  ++drains_;
  changed_.notify_all();
}

void Questions::give_up(Patience& patience) {
  const std::scoped_lock lock(mutex_);
  patience.over_ = true;
  changed_.notify_all();
}

Result<> Questions::answer(const std::string& id, const std::string& by, Result<Reply> answer) {
  const std::scoped_lock lock(mutex_);
  const auto found = waiting_.find(id);
  if (found == waiting_.end() || found->second.asked != by || found->second.answer)
    return fail(Code::not_found, "no such question waits for this caller",
                "Answer once, while its call runs.");
  found->second.answer = std::move(answer);
  changed_.notify_all();
  return {};
}

void add_question_route(Module& module) {
  module.state<Questions>();
  module.contribute(std::string(server::drain_kind), "questions", [](const Nothing&, Call& call) -> Result<> {
    call.state<Questions>().drain();
    return {};
  });
  server::route(module, "POST /v1/questions/{id}",
                {.description = "Answers a question of an interactive call",
                 .brief = true,
                 .body_schema = schema_of<Answered>()},
                take_answer);
}

}  // namespace tenon::api
