// The `jobs` module: work that `tenon worker` does later, in any process that shares the database.
//
//   inline constexpr tenon::jobs::Job<Invoice> send{"billing.send", "Sends an invoice"};
//   tenon::Result<> send_invoice(const tenon::jobs::Attempt<Invoice>& job, tenon::Call& call);
//
//   tenon::jobs::handle(module, send, send_invoice, {.max_attempts = 5});
//   tenon::jobs::enqueue(call, send, invoice, {.transaction = transaction.handle});
//
// A handler runs at least once. What it writes in the attempt's transaction is kept exactly once.
#pragma once

#include "tenon/module.hpp"
#include "tenon/support/declaring.hpp"

namespace tenon::jobs {

inline constexpr std::string_view job_kind = "job";
inline constexpr std::size_t most_payload_bytes = std::size_t{16} << 20;

/// Its name is its module's, a dot, and more.
template <class Payload>
struct Job {
  std::string_view name;
  std::string_view description;
};

/// The members of a job's descriptor, beside "description" and "payloadSchema".
struct Policy {
  std::uint32_t max_attempts = 10;
  double backoff_seconds = 2;
  std::optional<double> timeout_seconds;
  bool transactional = true;
  std::optional<std::string> cron;
  std::string time_zone = "UTC";
  static constexpr auto fields = tenon::fields(
      field("maxAttempts", &Policy::max_attempts, "After these it is a dead letter").at_least(1).defaulted(),
      field("backoffSeconds", &Policy::backoff_seconds,
            "Before the second attempt. It doubles, up to an hour")
          .at_least(0)
          .defaulted(),
      field("timeoutSeconds", &Policy::timeout_seconds, "Of one attempt").range(0.001, 2e6),
      field("transactional", &Policy::transactional,
            "Each attempt gets a transaction. Nothing beneath such a one can ask for an approval"),
      field("cron", &Policy::cron, "It is also enqueued at these times, with the payload {}"),
      field("timeZone", &Policy::time_zone, "Of `cron`, such as Europe/Berlin").defaulted());
};

/// A handler's input. Its caller has the audience, lane and identity of the one that enqueued it, and the
/// transport "job". An error is tried again, but `validation`, `forbidden` and `approval_required` make a
/// dead letter at once. The call is cancelled if its worker stops or loses the lease.
template <class Payload>
struct Attempt {
  std::string id;
  std::uint32_t attempt = 1;
  Payload payload{};
  std::optional<Handle> transaction;
  std::string lease;
  std::optional<Json> progress;
  static constexpr auto fields = tenon::fields(
      field("id", &Attempt::id, "The same in each attempt, so it serves as an idempotency key"),
      field("attempt", &Attempt::attempt, "From 1"), field("payload", &Attempt::payload),
      field("transaction", &Attempt::transaction, "It commits with the job's completion. Do not end it"),
      field("lease", &Attempt::lease, "For jobs.checkpoint"),
      field("progress", &Attempt::progress, "The last checkpoint of an earlier attempt"));
};

/// `function` is `Result<Output>(const Attempt<Payload>&, Call&)`. Its result is kept with the job.
template <class Payload, class Function>
auto handle(Module& module, const Job<Payload>& job, Function function, const Policy& policy = {}) {
  static_assert(std::same_as<typename detail::Signature<Function>::Input, Attempt<Payload>>,
                "The handler's input is not an Attempt with the job's payload.");
  auto declared = module.contribute(std::string(job_kind), std::string(job.name), std::move(function));
  tenon::detail::set_members(declared, encode(policy));
  return declared.set("description", job.description).set("payloadSchema", schema_of<Payload>());
}

struct Options {
  std::optional<Handle> transaction;
  double delay_seconds = 0;
  std::int32_t priority = 0;
  std::optional<std::string> singleton;
  std::optional<std::string> serial;
  std::optional<std::uint32_t> max_attempts;
  static constexpr auto fields = tenon::fields(
      field("transaction", &Options::transaction, "From db.begin. The job exists only if that commits"),
      field("delaySeconds", &Options::delay_seconds).range(0, 1e10).defaulted(),
      field("priority", &Options::priority, "Higher ones go first").defaulted(),
      field("singleton", &Options::singleton,
            "While a job of this name waits or runs with this key, no other is added")
          .not_empty(),
      field("serial", &Options::serial, "Jobs of this module with this key run one at a time, in order")
          .not_empty(),
      field("maxAttempts", &Options::max_attempts, "In place of the job's own").at_least(1));
};

struct Order : Options {
  std::string name;
  Json payload = Json(Json::value_t::object);
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("name", &Order::name), field("payload", &Order::payload).defaulted()),
      Options::fields);
};

struct Enqueued {
  std::string id;
  bool created = true;
  static constexpr auto fields = tenon::fields(
      field("id", &Enqueued::id), field("created", &Enqueued::created, "False if its singleton was there"));
};

/// The payload is checked now. A confined module enqueues only its own jobs.
inline constexpr Service<Order, Enqueued> enqueue_service{"jobs.enqueue", "Adds a job to the queue"};

template <class Payload>
Result<Enqueued> enqueue(const Link& link, const Job<Payload>& job,
                         const std::type_identity_t<Payload>& payload, Options options = {}) {
  return link.use(enqueue_service, {std::move(options), std::string(job.name), encode(payload)});
}

struct Checkpoint {
  std::string id;
  std::string lease;
  Json progress;
  static constexpr auto fields =
      tenon::fields(field("id", &Checkpoint::id), field("lease", &Checkpoint::lease),
                    field("progress", &Checkpoint::progress));
};

/// It is written at once, outside the attempt's transaction. `conflict` if the attempt has lost its lease.
inline constexpr Service<Checkpoint, void> checkpoint{"jobs.checkpoint",
                                                      "Saves how far a job has come, for its next attempt"};

enum class State : std::uint8_t { waiting, running, done, dead, cancelled };
constexpr auto names_of(State /*any*/) {
  return std::array{"waiting", "running", "done", "dead", "cancelled"};
}

struct Named {
  std::string id;
  std::optional<Handle> transaction;
  static constexpr auto fields =
      tenon::fields(field("id", &Named::id), field("transaction", &Named::transaction, "From db.begin"));
};

struct Summary {
  std::string id;
  std::string name;
  State state = State::waiting;
  std::uint32_t attempts = 0;
  std::string due;
  std::optional<std::string> error;
  static constexpr auto fields =
      tenon::fields(field("id", &Summary::id), field("name", &Summary::name), field("state", &Summary::state),
                    field("attempts", &Summary::attempts), field("due", &Summary::due, "In UTC"),
                    field("error", &Summary::error, "Of the last attempt that failed"));
};

struct Status : Summary {
  Json payload;
  std::optional<Json> result;
  std::optional<Json> progress;
  static constexpr auto fields = std::tuple_cat(
      Summary::fields, tenon::fields(field("payload", &Status::payload), field("result", &Status::result),
                                     field("progress", &Status::progress)));
};

inline constexpr Service<Named, Status> status{"jobs.status", "Where a job stands"};

/// A running job's transaction can no longer commit, and its call is cancelled. `conflict` if it has ended.
inline constexpr Service<Named, void> cancel{"jobs.cancel", "Cancels a job that waits or runs"};

/// For times that are known only at run time. Fixed ones go into the Policy.
struct Schedule {
  std::string name;
  std::string key;
  std::optional<std::string> cron;
  std::string time_zone = "UTC";
  Json payload = Json(Json::value_t::object);
  std::optional<Handle> transaction;
  static constexpr auto fields = tenon::fields(
      field("name", &Schedule::name, "The job's"),
      field("key", &Schedule::key, "Tells a job's schedules apart").not_empty(),
      field("cron", &Schedule::cron, "Such as `0 9 * * mon-fri`. Without it the schedule is removed"),
      field("timeZone", &Schedule::time_zone).defaulted(), field("payload", &Schedule::payload).defaulted(),
      field("transaction", &Schedule::transaction, "From db.begin"));
};

inline constexpr Service<Schedule, void> schedule{"jobs.schedule", "Sets or removes a job's schedule"};

}  // namespace tenon::jobs
