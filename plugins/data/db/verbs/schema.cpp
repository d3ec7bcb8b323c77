// `db status` and `db migrate`.

#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"

namespace tenon::db {
namespace {

struct ModuleStanding {
  std::string module;
  std::size_t applied = 0;
  std::optional<std::size_t> known;
  static constexpr auto fields =
      tenon::fields(field("module", &ModuleStanding::module), field("applied", &ModuleStanding::applied),
                    field("known", &ModuleStanding::known, "Left out if the module is not here"));

  std::string text() const {
    if (!known) return "its module is not here";
    if (applied > *known) return "newer than the module: upgrade that";
    return applied == *known ? "up to date" : concat(*known - applied, " to apply");
  }
};

struct Standing {
  Dialect dialect = Dialect::sqlite;
  std::string database;
  std::string version;
  std::int64_t bytes = 0;
  std::vector<ModuleStanding> modules;
  static constexpr auto fields =
      tenon::fields(field("dialect", &Standing::dialect), field("database", &Standing::database),
                    field("version", &Standing::version), field("bytes", &Standing::bytes),
                    field("modules", &Standing::modules));
};

Result<Standing> report_standing(const Nothing& /*input*/, Call& call) {
  TENON_CHECK(refuse_confined(call));
  auto& database = call.state<Database>();
  TENON_TRY(connection, database.connect(call));
  TENON_TRY(
      facts,
      connection->run(
          {.sql = "SELECT sqlite_version(), page_count * page_size FROM pragma_page_count, pragma_page_size",
           .postgres = "SELECT current_setting('server_version'), pg_database_size(current_database())"}));
  Standing standing{database.driver().dialect(), database.driver().name(), facts.rows.at(0).at(0),
                    facts.rows[0].at(1)};
  TENON_TRY(histories, all_histories(call));
  TENON_TRY(applied, applied_versions(*connection));
  for (const History& history : histories) {
    standing.modules.push_back({history.module, applied[history.module], history.steps.size()});
    applied.erase(history.module);
  }
  for (const auto& [module, version] : applied) standing.modules.push_back({module, version});
  return standing;
}

std::string standing_text(const Standing& standing) {
  std::string text = concat(standing.dialect == Dialect::sqlite ? "SQLite " : "PostgreSQL ", standing.version,
                            " at ", standing.database, ", ", (standing.bytes + 1023) / 1024, " KiB\n");
  std::size_t width = 0;
  for (const auto& it : standing.modules) width = std::max(width, it.module.size());
  for (const auto& it : standing.modules)
    text += concat("  ", it.module, std::string(width - it.module.size(), ' '), "  at migration ", it.applied,
                   ", ", it.text(), '\n');
  return text;
}

struct Migrated {
  std::string module;
  std::size_t from = 0;
  std::size_t to = 0;
  static constexpr auto fields = tenon::fields(field("module", &Migrated::module),
                                               field("from", &Migrated::from), field("to", &Migrated::to));
};

Result<std::vector<Migrated>> migrate_all(const Nothing& /*input*/, Call& call) {
  TENON_CHECK(refuse_confined(call));
  auto& database = call.state<Database>();
  TENON_TRY(histories, all_histories(call));
  TENON_TRY(connection, database.connect(call));
  TENON_CHECK(connection->begin());
  TENON_CHECK(connection->await_turn_to_migrate());
  std::vector<Migrated> done;
  for (const History& history : histories) {
    TENON_TRY(count, migrate(*connection, database.driver().dialect(), history));
    if (count > 0) done.push_back({history.module, history.steps.size() - count, history.steps.size()});
  }
  TENON_CHECK(connection->commit());
  return done;
}

std::string migrated_text(const std::vector<Migrated>& done) {
  std::string text;
  for (const Migrated& it : done)
    text += concat("Migrated ", it.module, " from ", it.from, " to ", it.to, ".\n");
  return done.empty() ? "Every module is up to date.\n" : text;
}

}  // namespace

void add_schema_verbs(Module& module) {
  module.verb("db status", "Show the database, and where each module's migrations stand", report_standing)
      .read_only()
      .render(standing_text);
  module.verb("db migrate", "Apply every module's migrations now, all or none", migrate_all)
      .idempotent()
      .render(migrated_text);
}

}  // namespace tenon::db
