#include <tenon/contracts/db.hpp>
#include <tenon/contracts/jobs.hpp>
#include <tenon/contracts/server.hpp>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

struct Mark {
  std::uint32_t number = 0;
  std::uint32_t pause_ms = 0;
  static constexpr auto fields =
      tenon::fields(field("number", &Mark::number), field("pauseMs", &Mark::pause_ms));
};

constexpr jobs::Job<Mark> write_job{"tally.write", "Adds a row in the attempt's transaction"};
constexpr jobs::Job<Mark> empty_job{"tally.empty", "Does nothing"};

Result<> write_mark(const jobs::Attempt<Mark>& job, Call& call) {
  TENON_CHECK(db::query(call, "INSERT INTO tally_marks VALUES ($1)", {job.payload.number}, job.transaction));
  if (job.payload.pause_ms > 0) ::usleep(job.payload.pause_ms * 1000);
  return {};
}

struct Filling {
  std::string name;
  std::uint32_t count = 0;
  std::uint32_t pause_ms = 0;
  static constexpr auto fields =
      tenon::fields(field("name", &Filling::name).positional(), field("count", &Filling::count).positional(),
                    field("pauseMs", &Filling::pause_ms).defaulted());
};

Result<> fill(const Filling& wanted, Call& call) {
  for (std::uint32_t number = 0; number < wanted.count;) {
    TENON_TRY(transaction, call.use(db::begin));
    for (const std::uint32_t end = std::min(wanted.count, number + 50); number < end; ++number)
      TENON_CHECK(jobs::enqueue(call, jobs::Job<Mark>{wanted.name}, {number, wanted.pause_ms},
                                {.transaction = transaction.handle}));
    TENON_CHECK(call.use(db::commit, transaction));
  }
  return {};
}

Result<Reply> post_mark(const server::Request& request, Call& call) {
  TENON_TRY(number, parse_json(request.param("number")).and_then(decode<std::uint32_t>));
  TENON_TRY(job, jobs::enqueue(call, write_job, {number}));
  return server::json_reply(encode(job));
}

}  // namespace

TENON_MODULE(module) {
  // It has no key, so that a second effect would show.
  module.data("migration", "marks",
              encode(db::Migration{1, "CREATE TABLE tally_marks (number BIGINT NOT NULL)"}));
  jobs::handle(module, write_job, write_mark, {.backoff_seconds = 0.1});
  jobs::handle(module, empty_job, [](const jobs::Attempt<Mark>&, Call&) { return Result<>(); },
               {.transactional = false});
  server::route(module, "POST /marks/{number}", {}, post_mark);
  module.verb("tally fill", "Enqueue jobs, numbered from 0", fill);
}
