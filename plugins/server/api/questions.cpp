#include "questions.hpp"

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

Result<Reply> Questions::ask(const Terms& terms, const std::function<void(const std::string&)>& send) {
  const std::string id = random_token() + random_token();
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= most_waiting)
    return fail(Code::conflict, concat(most_waiting, " questions wait for an answer already"),
                "Answer one, or try again later.");
  const auto place = waiting_.emplace(id, Waiting{terms.asked}).first;
  if (!terms.patience->over_) {
    lock.unlock();
    send(id);
    lock.lock();
  }
  const auto settled = [&] { return terms.patience->over_ || place->second.answer; };
  changed_.wait_until(lock, terms.deadline.value_or(std::chrono::steady_clock::time_point::max()), settled);
  auto answer = std::move(waiting_.extract(place).mapped().answer);
  return answer ? std::move(*answer) : fail(Code::cancelled, "the call ended before an answer came");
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
  server::route(module, "POST /v1/questions/{id}",
                {.description = "Answers a question of an interactive call",
                 .brief = true,
                 .body_schema = schema_of<Answered>()},
                take_answer);
}

}  // namespace tenon::api
