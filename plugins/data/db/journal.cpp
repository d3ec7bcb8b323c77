// The journal: each module's streams of entries.

#include "batches.hpp"
#include "contributions.hpp"

namespace tenon::db {
namespace {

Result<Entry> add_entry(const NewEntry& wanted, Call& call) {
  if (wanted.stream.size() > 1024)
    return fail(Code::validation, "a stream's name may have 1,024 bytes", "Choose a shorter one.");
  const std::string module = call.info().from.value_or("");
  const Batch batch{
      .statements =
          {{"INSERT INTO tenon_journal SELECT $1, $2, coalesce(max(seq), 0) + 1, tenon_now(), $3, $4 "
            "FROM tenon_journal WHERE module = $1 AND stream = $2 RETURNING seq, time",
            {module, wanted.stream, wanted.type, dump(wanted.body)}}},
      .transaction = wanted.transaction,
      .locks = {concat("journal of ", module, '/', wanted.stream)}};
  TENON_TRY(results, execute_own(batch, call));
  const Row& row = results.at(0).rows.at(0);
  return Entry{row.at(0), row.at(1), wanted.type, wanted.body};
}

Result<Entries> list_entries(const Reading& wanted, Call& call) {
  const Batch batch{
      .statements = {{"SELECT seq, time, type, body FROM tenon_journal "
                      "WHERE module = $1 AND stream = $2 AND seq > $3 ORDER BY seq LIMIT $4",
                      {call.info().from.value_or(""), wanted.stream, wanted.after, wanted.limit}}},
      .transaction = wanted.transaction};
  TENON_TRY(results, execute_own(batch, call));
  std::vector<Entry> entries;
  for (const Row& row : results.at(0).rows) {
    TENON_TRY(body, parse_json(row.at(3).get_ref<const std::string&>(), "an entry of the journal"));
    entries.push_back({row[0], row[1], row[2], std::move(body)});
  }
  return Entries{std::move(entries)};
}

}  // namespace

void add_journal_services(Module& module) {
  module.service(append_entry, add_entry);
  module.service(read_entries, list_entries).read_only();
}

}  // namespace tenon::db
