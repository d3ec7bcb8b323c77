#include "protocol/job.hpp"

#include "tenon/support/file.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t most_printed_bytes = std::size_t{16} << 20;

bool is_repetition(const Exchange& first, const Exchange& again) {
  const auto same = [&](const char* name) {
    return first.param(name) == again.param(name) || (first.param(name).empty() && again.param(name).empty());
  };
  return first.rights->principal == again.rights->principal && first.request.method == again.request.method &&
         same("name") && same("uri") && same("arguments");
}

}  // namespace

void Jobs::add(const std::shared_ptr<Job>& job) {
  std::unique_lock lock(mutex_);
  running_.insert(job);
  if (!closed_) return;
  lock.unlock();
  job->cancel();
}

void Jobs::remove(const std::shared_ptr<Job>& job) {
  const std::scoped_lock lock(mutex_);
  running_.erase(job);
}

void Jobs::cancel_all() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto all = running_;
  lock.unlock();
  for (const auto& job : all) job->cancel();
}

Result<std::string> Jobs::pause(const std::shared_ptr<Job>& job) {
  const std::scoped_lock lock(mutex_);
  // Each holds a thread, and the other half must stay free.
  if (paused_.size() >= most_request_threads / 2)
    return fail(Code::conflict, concat(paused_.size(), " calls already wait for an answer"),
                "Answer those first.");
  return paused_.emplace(random_token() + random_token(), job).first->first;
}

void Jobs::forget(const std::string& state) {
  const std::scoped_lock lock(mutex_);
  paused_.erase(state);
}

std::shared_ptr<Job> Jobs::take_paused(const Exchange& repeated) {
  const std::scoped_lock lock(mutex_);
  const auto found = paused_.find(text_of(repeated.request.params, "requestState"));
  if (found == paused_.end() || !is_repetition(found->second->asked(), repeated)) return nullptr;
  return std::move(paused_.extract(found).mapped());
}

void Job::attach(const std::shared_ptr<Exchange>& exchange) {
  std::unique_lock lock(mutex_);
  const bool over = cancelled_;
  current_ = exchange;
  answers_ = exchange->param("inputResponses");
  lock.unlock();
  if (over) return exchange->finish(rpc::refuse(rpc::invalid_params, "the requestState has just expired"));
  exchange->on_cancel([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->cancel();
  });
  changed_.notify_all();
}

std::shared_ptr<Exchange> Job::current() {
  const std::scoped_lock lock(mutex_);
  return current_;
}

void Job::cancel() {
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  const tenon_call nested = nested_;
  lock.unlock();
  link_.cancel(nested);
  changed_.notify_all();
}

void Job::finish(rpc::Outcome outcome) {
  current()->finish(std::move(outcome));
}

Unparsed Job::call_tool(const ServedTool& tool, Json input, std::string& printed) {
  std::unique_lock lock(mutex_);
  may_change_ = !tool.read_only;
  lock.unlock();
  return call(tool, std::move(input), &printed);
}

Unparsed Job::call(const Contributed& target, Json input, std::string* printed) {
  auto scope = rights().scope(link_);
  if (!scope) return {.json = dump(error_to_json(scope.error())), .status = TENON_ERROR};
  Request request{.kind = target.kind,
                  .name = target.name,
                  .input = std::move(input),
                  .options = std::move(scope->options)};
  request.options.module = target.module;
  request.on_start = [this](tenon_call nested) {
    std::unique_lock lock(mutex_);
    nested_ = nested;
    if (!cancelled_) return;
    lock.unlock();
    link_.cancel(nested);
  };
  request.on_event = [&](const Json& event, std::string_view bytes) {
    const auto type = text_of(event, "type");
    if (type != "stdout" && type != "stderr") return pass_on(event);
    if (printed == nullptr || printed->size() > most_printed_bytes) return;
    *printed += bytes.substr(0, most_printed_bytes + 1 - printed->size());
    if (printed->size() > most_printed_bytes)
      printed->replace(most_printed_bytes, 1, "\n[Output beyond 16 MiB is left out.]");
  };
  request.on_question = [this](const Json& question) -> Result<Reply> {
    try {
      return answer(question);
    } catch (...) {
      return fail(current_error());
    }
  };
  return call_unparsed(scope->link, request);
}

void Job::pass_on(const Json& event) {
  const auto exchange = current();
  const Json& message = member(event, "message");
  if (text_of(event, "type") == "log") {
    const auto rank = [](std::string_view level) { return std::ranges::find(log_levels, level); };
    const auto level = has(log_levels, text_of(event, "level")) ? text_of(event, "level") : "info";
    if (rank(level) < rank(exchange->terms.log_level)) return;
    return exchange->send(rpc::notification("notifications/message", {{"level", level}, {"data", message}}));
  }
  const Json& token = exchange->meta("progressToken");
  const Json& counted = member(event, "progress");
  if (!rpc::is_id(token) || (!counted.is_number() && !message.is_string())) return;
  // Each notification must show more than the last.
  const double done = counted.is_number() ? counted.get<double>() : progress_ + 1;
  if (done <= progress_) return;
  Json params{{"progressToken", token}, {"progress", progress_ = done}};
  if (member(event, "total").is_number()) params["total"] = event["total"];
  if (message.is_string()) params["message"] = message;
  exchange->send(rpc::notification("notifications/progress", std::move(params)));
}

}  // namespace tenon::mcp
