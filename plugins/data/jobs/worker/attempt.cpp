#include "worker/attempt.hpp"

#include "common/back_off.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::jobs {
namespace {

constexpr std::size_t most_result_bytes = 64 << 10;
constexpr std::size_t most_error_bytes = 4 << 10;

struct Transacted {
  std::string name;
  CallOptions options;
  Attempt<Json> attempt;
  bool serial = false;
  static constexpr auto fields =
      tenon::fields(field("name", &Transacted::name), field("options", &Transacted::options),
                    field("attempt", &Transacted::attempt), field("serial", &Transacted::serial));
};

/// A transaction belongs to a call, and rolls back when that ends. So each attempt that has one is a call.
constexpr Service<Transacted, void> transacted_service{"jobs.attempt", "For the module itself"};

std::optional<std::string> result_to_keep(const Json& result) {
  if (result.is_null()) return std::nullopt;
  std::string text = dump(result);
  return text.size() <= most_result_bytes ? text : dump("A result of more than 64 KiB is not kept.");
}

Result<> run_transacted(Transacted job, Call& call) {
  if (call.info().from != call.instance().name())
    return fail(Code::forbidden, "jobs.attempt is the jobs module's own", "Use jobs.enqueue.");
  TENON_TRY(transaction, call.use(db::begin));
  job.attempt.transaction = transaction.handle;
  TENON_TRY(result, call.call(job_kind, job.name, job.attempt, std::move(job.options)));
  db::Batch batch = completion({job.attempt.id, job.attempt.lease}, result_to_keep(result), job.serial);
  batch.transaction = transaction.handle;
  if (const auto completed = call.use(db::execute, batch); !completed) {
    const Error& error = completed.error();
    if (error.code == Code::not_found)
      return fail(Code::validation, "its handler ended the attempt's transaction",
                  "Leave that to the worker.");
    if (error.code != Code::conflict) return fail(error);
    return fail(Code::conflict, "its lease or its transaction was lost, so its changes are rolled back");
  }
  return call.use(db::commit, transaction);
}

/// A worker's terminal, if it has one, is not where its jobs came from.
std::optional<Result<Reply>> nobody_to_ask(const Json& /*question*/) {
  return fail(Code::unavailable, "a job has nobody to ask", "Ask before it is enqueued.");
}

}  // namespace

Result<std::optional<Settlement>> run_attempt(const Call& call, const Queue& queue, const Declared& declared,
                                              const Claimed& job, std::function<void(tenon_call)> on_start) {
  // It costs a write, which the usual job is spared: if that one's worker dies, the attempt is free.
  if (job.attempt > 1 || job.last_attempt) TENON_CHECK(queue.mark_started(job.ticket));
  TENON_TRY(text, job.payload ? *job.payload : queue.payload_of(job.ticket));
  TENON_TRY(payload, parse_json(text, "the payload"));
  TENON_TRY(caller, parse_json(job.caller, "the caller").and_then(decode<Narrowing>));
  caller.transport = "job";
  Attempt<Json> attempt{
      .id = job.ticket.id, .attempt = job.attempt, .payload = std::move(payload), .lease = job.ticket.lease};
  if (job.progress) attempt.progress = parse_json(*job.progress).value_or(Json());
  CallOptions options{.module = declared.module, .caller = std::move(caller)};
  if (const auto seconds = declared.policy.timeout_seconds) options.timeout_ms = lasting(*seconds).count();

  if (declared.policy.transactional) {
    TENON_CHECK(call.call(
        Request{.kind = "service",
                .name = std::string(transacted_service.name),
                .input = encode(Transacted{job.name, std::move(options), std::move(attempt), job.serial}),
                .on_start = std::move(on_start)}));
    return std::nullopt;
  }
  TENON_TRY(reply, call.call(Request{.kind = std::string(job_kind),
                                     .name = job.name,
                                     .input = encode(attempt),
                                     .options = std::move(options),
                                     .on_start = std::move(on_start),
                                     .on_question = nobody_to_ask}));
  return Settlement{job.ticket, Settlement::Kind::done, result_to_keep(reply.json), job.serial};
}

Settlement after_failure(const Claimed& job, const Policy& policy, const Error& error) {
  const std::string text =
      concat(name_of(error.code), ": ", error.message, error.hint.empty() ? "" : ". ", error.hint);
  Settlement settlement{job.ticket, Settlement::Kind::dead, std::string(utf8_prefix(text, most_error_bytes)),
                        job.serial};
  if (job.last_attempt ||
      has(std::array{Code::validation, Code::forbidden, Code::approval_required}, error.code))
    return settlement;
  const BackOff back_off{.first_seconds = policy.backoff_seconds, .longest_seconds = 3600, .jitter = 0.5};
  settlement.kind = Settlement::Kind::retry;
  settlement.delay_ms = back_off.after(job.attempt).count();
  return settlement;
}

void add_attempt_service(Module& module) {
  module.service(transacted_service, run_transacted);
}

}  // namespace tenon::jobs
