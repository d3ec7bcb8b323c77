// `audit show` and `audit prune`, for both kinds of entry.
#include "contributions.hpp"
#include "tables.hpp"

namespace tenon::audit {
namespace {

constexpr std::array both_tables{"audit_calls", "audit_changes"};

struct ShowInput {
  std::string id;
  static constexpr auto fields =
      tenon::fields(field("id", &ShowInput::id, "Of a call or a change").positional());
};

Result<Json> show_entry(const ShowInput& input, Call& call) {
  TENON_CHECK(collect_from_sources(call));
  for (const char* table : both_tables) {
    TENON_TRY(found, select_entries(call, table, {}, {{"id =", input.id}}));
    if (!found.empty()) return std::move(found[0]);
  }
  return fail(Code::not_found, concat("no audit entry has the id '", input.id, "'"),
              "`tenon audit list` shows them.");
}

struct PruneInput {
  std::string older_than;
  static constexpr auto fields = tenon::fields(
      field("olderThan", &PruneInput::older_than, "An age, as 90d, or a time in UTC, as 2030-01-31"));
};

struct Pruned {
  std::uint64_t removed = 0;
  static constexpr auto fields = tenon::fields(field("removed", &Pruned::removed));
};

Result<Pruned> prune_entries(const PruneInput& input, Call& call) {
  TENON_TRY(first, first_id_since(input.older_than, "/olderThan"));
  TENON_CHECK(collect_from_sources(call));
  Pruned pruned;
  for (const char* table : both_tables) {
    // In parts, so that other writers get their turn.
    const auto sql =
        concat("DELETE FROM ", table, " WHERE id IN (SELECT id FROM ", table, " WHERE id < $1 LIMIT 5000)");
    for (bool more = true; more;) {
      TENON_TRY(done, db::query(call, sql, {first}));
      pruned.removed += done.changes;
      more = done.changes > 0;
    }
  }
  return pruned;
}

}  // namespace

void add_entry_verbs(Module& module) {
  module.verb("audit show", "Show one entry whole", show_entry).read_only().render([](const Json& entry) {
    return printable(dump(entry, 2)) + '\n';
  });
  module.verb("audit prune", "Remove old entries", prune_entries).needs_approval();
}

}  // namespace tenon::audit
