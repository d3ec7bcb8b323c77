// The work for one request. It passes its calls' events and questions on to the client.
//
// A legacy client gets a question as a request. A modern one gets it as the result "input_required", and
// repeats its request with the answers. The job waits in between, so a handler runs once, whoever asks it.
#pragma once

#include <condition_variable>
#include <set>

#include "protocol/catalog.hpp"
#include "protocol/exchange.hpp"
#include "protocol/unparsed_call.hpp"
#include "tenon/contracts/asking.hpp"

namespace tenon::mcp {

/// A request may block its thread for as long as a person takes to answer.
inline constexpr std::size_t most_request_threads = 256;

class Job;

/// The running jobs, and the "requestState" of those that wait for their request to be repeated.
class Jobs {
 public:
  void add(const std::shared_ptr<Job>& job);
  void remove(const std::shared_ptr<Job>& job);
  /// Also those that are added later.
  void cancel_all();

  /// The state is only a random name, good for one use.
  Result<std::string> pause(const std::shared_ptr<Job>& job);
  void forget(const std::string& state);
  /// Null unless the same caller repeats the same request.
  std::shared_ptr<Job> take_paused(const Exchange& repeated);

 private:
  std::mutex mutex_;
  bool closed_ = false;
  std::set<std::shared_ptr<Job>> running_;
  std::map<std::string, std::shared_ptr<Job>, std::less<>> paused_;
};

class Job : public std::enable_shared_from_this<Job> {
 public:
  Job(const Link& link, Jobs& jobs, std::shared_ptr<Exchange> first)
      : link_(link), jobs_(jobs), first_(std::move(first)) {}

  const Exchange& asked() const { return *first_; }
  const Link& link() const { return link_; }
  const Rights& rights() const { return *first_->rights; }

  /// From now on the job answers this request: the first one, or its repetition.
  void attach(const std::shared_ptr<Exchange>& exchange);
  void cancel();
  void finish(rpc::Outcome outcome);

  /// `printed` gets what a verb writes.
  Unparsed call_tool(const ServedTool& tool, Json input, std::string& printed);
  Unparsed call(const Contributed& target, Json input, std::string* printed = nullptr);
  /// For a modern client, if a call needed a capability that it did not declare.
  std::optional<rpc::Fault> lack();

 private:
  std::shared_ptr<Exchange> current();
  void pass_on(const Json& event);
  Result<Reply> answer(const Json& question);
  Result<Json> approve(const Json& question);
  Result<Json> gather(const asking::Needs& needs);
  Result<Json> gather_by_rounds(asking::Needs needs);
  Result<Json> request_of_client(const asking::Need& need);
  /// With `mutex_` held by `lock`.
  Result<> await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& arrived);

  Link link_;
  Jobs& jobs_;
  const std::shared_ptr<Exchange> first_;
  std::mutex asking_;  // One question at a time.
  double progress_ = -1;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Exchange> current_;
  Json answers_;
  Json lacking_;
  tenon_call nested_ = 0;
  /// That call is to a tool that the client was told may make changes.
  bool may_change_ = false;
  bool cancelled_ = false;
};

}  // namespace tenon::mcp
