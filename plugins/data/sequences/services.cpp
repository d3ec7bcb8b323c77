#include "contributions.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::sequences {
namespace {

/// `owner` is the confined module that started it, or empty.
constexpr const char* table =
    R"(CREATE TABLE sequences_counters (prefix TEXT COLLATE "C" PRIMARY KEY, last BIGINT NOT NULL, owner TEXT NOT NULL))";

// The row stays locked until the transaction ends, which is what leaves no gap.
constexpr const char* count_up =
    "INSERT INTO sequences_counters VALUES ($1, 1, $2) ON CONFLICT (prefix) "
    "DO UPDATE SET last = sequences_counters.last + 1 WHERE $2 IN ('', sequences_counters.owner) RETURNING "
    "last";

}  // namespace

Result<Drawn> draw(const Draw& wanted, Call& call) {
  const CallInfo info = call.info();
  const db::Statement statement{count_up, {wanted.prefix, info.from_confined ? info.from.value_or("?") : ""}};
  TENON_TRY(results, call.use(db::execute, {.statements = {statement}, .transaction = wanted.transaction}));
  if (results.at(0).rows.empty()) {
    return fail(Code::forbidden, concat("the sequence ", wanted.prefix, " was started by another"),
                "Choose a prefix of the module's own.");
  }
  TENON_TRY(number, decode<std::int64_t>(results[0].rows[0].at(0)));
  std::string digits = std::to_string(number);
  digits.insert(0, wanted.digits - std::min<std::size_t>(wanted.digits, digits.size()), '0');
  return Drawn{concat(wanted.prefix, '-', digits), number};
}

void add_services(Module& module) {
  module.data(std::string(db::migration_kind), "counters", encode(db::Migration{1, table}));
  module.service(next, draw).set("servesConfined", true);
}

}  // namespace tenon::sequences
