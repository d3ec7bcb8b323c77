#include "backend.hpp"
#include "contributions.hpp"
#include "tenon/support/spaces.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::vectors {
namespace {

constexpr const char* tables = R"(CREATE TABLE vector_collections (
  id TEXT PRIMARY KEY, space TEXT NOT NULL, name TEXT COLLATE "C" NOT NULL, dimensions BIGINT NOT NULL,
  revision BIGINT NOT NULL, UNIQUE (space, name));
CREATE TABLE vector_items (
  collection TEXT NOT NULL, id TEXT NOT NULL, revision BIGINT NOT NULL, metadata TEXT NOT NULL, floats BYTEA NOT NULL,
  PRIMARY KEY (collection, id));
CREATE INDEX vector_items_by_revision ON vector_items (collection, revision, id);
CREATE TABLE vector_removals (
  collection TEXT NOT NULL, revision BIGINT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (collection, revision, id)))";

Backend& backend_of(const Call& call) {
  return *call.state<std::unique_ptr<Backend>>();
}

Result<> check_name(std::string_view name, std::string_view what) {
  if (!name.empty() && name.size() <= most_name_bytes && !contains(name, {"\0", 1})) return {};
  return fail(Code::validation, concat(what, " has 1 to ", most_name_bytes, " bytes, and no NUL"),
              "Choose another.");
}

Result<> normalise(std::vector<float>& vector) {
  if (vector.empty() || vector.size() > most_dimensions)
    return fail(Code::validation, concat("a vector has 1 to ", most_dimensions, " numbers"),
                "Use a model with fewer.");
  double squares = 0;
  for (const double number : vector) squares += number * number;
  if (squares == 0) return fail(Code::validation, "a vector of zeros has no direction", "Leave it out.");
  const double scale = 1 / std::sqrt(squares);
  for (float& number : vector) number = static_cast<float>(number * scale);
  return {};
}

Result<> check_dimensions(const std::vector<float>& vector, const Collection& collection, const Name& name) {
  if (vector.size() == collection.dimensions) return {};
  return fail(Code::validation,
              concat("the vectors of '", name.collection, "' have ", collection.dimensions,
                     " dimensions, and not ", vector.size()),
              "Use one embedding model for a collection.");
}

/// With `dimensions`, it begins one that does not exist.
Result<std::optional<Collection>> find_collection(const Name& name, std::optional<Handle> transaction,
                                                  const Call& call,
                                                  std::optional<std::size_t> dimensions = {}) {
  TENON_CHECK(check_name(name.collection, "a collection's name"));
  TENON_TRY(space, space_of(name.space, call));
  db::Batch batch{.transaction = transaction};
  if (dimensions) {
    batch.statements.push_back(
        {"INSERT INTO vector_collections VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING",
         {db::nanoid(), space, name.collection, *dimensions}});
  }
  batch.statements.push_back(
      {"SELECT id, dimensions, revision FROM vector_collections WHERE space = $1 AND name = $2",
       {space, name.collection}});
  TENON_TRY(found, db::run(call, std::move(batch)));
  if (found.back().rows.empty()) return std::nullopt;
  const db::Row& row = found.back().rows[0];
  return Collection{row.at(0), row.at(1), row.at(2)};
}

}  // namespace

Result<> upsert_items(Upsert wanted, Call& call) {
  for (Item& item : wanted.items) {
    TENON_CHECK(check_name(item.id, "a vector's id"));
    auto checked = check_metadata(item.metadata).and_then([&] { return normalise(item.vector); });
    if (!checked) checked.error().message += concat(" (in '", item.id, "')");
    TENON_CHECK(checked);
    TENON_CHECK(check_dimensions(
        item.vector, {.dimensions = static_cast<std::uint32_t>(wanted.items[0].vector.size())}, wanted));
  }
  return db::within_transaction(call, wanted.transaction, [&](Handle open) -> Result<> {
    TENON_TRY(collection, find_collection(wanted, open, call, wanted.items.at(0).vector.size()));
    if (!collection)
      return fail(Code::conflict, concat("'", wanted.collection, "' was dropped just now"), "Try again.");
    TENON_CHECK(check_dimensions(wanted.items[0].vector, *collection, wanted));
    TENON_CHECK(backend_of(call).prepare(*collection, open, call));
    TENON_CHECK(db::run(
        call, {.statements = backend_of(call).to_upsert(*collection, wanted.items), .transaction = open}));
    return {};
  });
}

Result<std::uint64_t> remove_items(const Removal& wanted, Call& call) {
  for (const auto& id : wanted.ids) TENON_CHECK(check_name(id, "a vector's id"));
  TENON_TRY(collection, find_collection(wanted, wanted.transaction, call));
  if (!collection) return 0;
  TENON_CHECK(backend_of(call).prepare(*collection, wanted.transaction, call));
  TENON_TRY(done, db::run(call, {.statements = backend_of(call).to_remove(*collection, wanted.ids),
                                 .transaction = wanted.transaction}));
  return done.back().changes;
}

Result<bool> drop_collection(const Change& wanted, Call& call) {
  TENON_TRY(collection, find_collection(wanted, wanted.transaction, call));
  if (!collection) return false;
  db::Batch batch{.statements = backend_of(call).to_drop(*collection), .transaction = wanted.transaction};
  for (const char* rows :
       {"vector_items WHERE collection", "vector_removals WHERE collection", "vector_collections WHERE id"})
    batch.statements.push_back({concat("DELETE FROM ", rows, " = $1"), {collection->id}});
  TENON_TRY(done, db::run(call, std::move(batch)));
  return done.back().changes > 0;
}

Result<std::vector<Match>> search_collection(Search wanted, Call& call) {
  TENON_TRY(conditions, conditions_of(wanted.filter));
  TENON_CHECK(normalise(wanted.vector));
  TENON_TRY(collection, find_collection(wanted, {}, call));
  if (!collection) return {};
  TENON_CHECK(check_dimensions(wanted.vector, *collection, wanted));
  TENON_CHECK(backend_of(call).prepare(*collection, {}, call));
  TENON_TRY(matches, backend_of(call).nearest(*collection, wanted, conditions, call));
  std::ranges::sort(matches, [](const Match& one, const Match& other) {
    return std::tie(other.score, one.id) < std::tie(one.score, other.id);
  });
  for (Match& match : matches) match.score = std::clamp(match.score, -1.0, 1.0);
  return std::move(matches);
}

Result<std::vector<Summary>> list_collections(const Space& wanted, Call& call) {
  TENON_TRY(space, space_of(wanted.space, call));
  TENON_TRY(
      found,
      db::query(call, "SELECT id, dimensions, name FROM vector_collections WHERE space = $1 ORDER BY name",
                {space}));
  std::vector<Summary> summaries;
  for (const db::Row& row : found.rows) {
    const Collection collection{row.at(0), row.at(1)};
    TENON_CHECK(backend_of(call).prepare(collection, {}, call));
    TENON_TRY(counted, db::run(call, {{backend_of(call).to_count(collection)}}));
    summaries.push_back({row.at(2), collection.dimensions, counted.at(0).rows.at(0).at(0)});
  }
  return summaries;
}

void add_services(Module& module) {
  module.data(std::string(db::migration_kind), "collections", encode(db::Migration{1, tables}));
  module.init([](Instance& instance) -> Result<> {
    TENON_TRY(database, instance.use(db::backend));
    instance.emplace<std::unique_ptr<Backend>>(database.dialect == db::Dialect::sqlite ? embedded_backend()
                                                                                       : pgvector_backend());
    return {};
  });
  module.service(upsert, upsert_items).serves_confined();
  module.service(remove, remove_items).serves_confined();
  module.service(drop, drop_collection).serves_confined();
  module
      .service(search,
               [](Search wanted, Call& call) -> Result<Matches> {
                 TENON_TRY(found, search_collection(std::move(wanted), call));
                 return Matches{std::move(found)};
               })
      .read_only()
      .serves_confined();
  module.service(list, list_collections).read_only().serves_confined();
}

}  // namespace tenon::vectors
