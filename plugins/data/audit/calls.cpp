// The entries of calls.
#include "common/changes.hpp"
#include "contributions.hpp"
#include "tables.hpp"

namespace tenon::audit {
namespace {

Result<> keep_calls(const Delivery& delivery, Call& call) {
  db::Batch batch;
  for (const Entry& it : delivery.entries)
    batch.statements.push_back(
        insertion("audit_calls", it, {it.name, it.module, it.transport, it.outcome}, encode(it)));
  if (std::ranges::any_of(delivery.entries, [](const Entry& it) { return it.kind == "connection"; }))
    batch.notices = {changes::notice(changes::Topic::connections)};
  return call.use(db::execute, batch).map([](const auto&) {});
}

Result<std::vector<Entry>> find_calls(const CallQuery& query, Call& call) {
  TENON_CHECK(collect_from_sources(call));
  return select_entries(call, "audit_calls", query,
                        {{"name =", query.name},
                         {"module =", query.module},
                         {"transport =", query.transport},
                         {"outcome =", query.outcome}})
      .and_then(decode<std::vector<Entry>>);
}

std::string calls_text(const std::vector<Entry>& entries) {
  std::string text = entries.empty() ? "No call matches.\n" : "";
  for (const Entry& it : entries) {
    const std::string input = dump(it.input);
    text += printable(concat(it.id, "  ", it.time, "  ", it.actor, " by ", it.transport, "  ", it.outcome,
                             "  ", it.name, ' ', utf8_prefix(input, 80), input.size() > 80 ? "...\n" : "\n"));
  }
  return text;
}

}  // namespace

void add_calls(Module& module) {
  module.contribute(std::string(sink_kind), "database", keep_calls);
  module
      .service(calls,
               [](const CallQuery& wanted, Call& call) -> Result<Calls> {
                 TENON_TRY(found, find_calls(wanted, call));
                 return Calls{std::move(found)};
               })
      .read_only();
  module
      .verb("audit list", "List the calls of changing verbs and tools, newest first",
            [](const AsFlags<CallQuery>& query, Call& call) { return find_calls(query, call); })
      .read_only()
      .render(calls_text);
}

}  // namespace tenon::audit
