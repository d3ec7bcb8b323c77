// On SQLite the rows are the truth, and each process searches a copy in memory. A search first takes over
// what has changed since the last one, whichever process wrote it.

#include <bit>
#include <shared_mutex>

#include "backend.hpp"
#include "matrix.hpp"

namespace tenon::vectors {
namespace {

static_assert(std::endian::native == std::endian::little, "Vectors are stored as little-endian floats.");

/// Removals are kept for this many changes. A copy that is further behind starts afresh.
constexpr std::int64_t kept_revisions = 10'000;
/// A page is copied several times on its way, which is quick while it stays in the processor's cache.
constexpr std::size_t page_bytes = std::size_t{384} << 10;

struct Replica {
  std::shared_mutex mutex;
  Matrix matrix;
  /// All up to it is in the matrix. -1 means nothing.
  std::int64_t revision = -1;
};

/// Each round sees one moment of the database: its removals, and then a page of the items that it has.
Result<> catch_up(Replica& replica, const Collection& collection, const Call& call) {
  const std::size_t page =
      1 + (page_bytes / ((collection.dimensions * sizeof(float)) + most_metadata_bytes / 4));
  std::int64_t removed_to = std::exchange(replica.revision, -1);
  std::pair<Json, Json> after{removed_to + 1, ""};
  while (true) {
    const bool afresh = removed_to < 0;
    TENON_TRY(
        found,
        db::run(call, {{{"SELECT revision FROM vector_collections WHERE id = $1", {collection.id}},
                        {"SELECT id FROM vector_removals WHERE collection = $1 AND revision > $2",
                         {collection.id, afresh ? INT64_MAX : removed_to}},
                        {"SELECT revision, id, floats, metadata FROM vector_items WHERE collection = $1 "
                         "AND (revision, id) > ($2, $3) ORDER BY revision, id LIMIT $4",
                         {collection.id, after.first, after.second, page}}}}));
    const std::int64_t revision = found[0].rows.empty() ? 0 : found[0].rows[0].at(0).get<std::int64_t>();
    if (!afresh && (revision < removed_to || revision - removed_to > kept_revisions))
      return catch_up(replica, collection, call);
    if (afresh) {
      TENON_TRY(count,
                db::query(call, "SELECT count(*) FROM vector_items WHERE collection = $1", {collection.id}));
      replica.matrix = Matrix(collection.dimensions);
      // With room to grow, so that the next new vector does not move all the others.
      replica.matrix.reserve(count.rows.at(0).at(0).get<std::size_t>() * 5 / 4);
    }
    removed_to = revision;
    for (const db::Row& row : found[1].rows) replica.matrix.erase(row.at(0));
    for (const db::Row& row : found[2].rows) {
      TENON_TRY(metadata, metadata_in(row.at(3)));
      replica.matrix.put(row[1], db::bytes_of(row[2]), std::move(metadata));
    }
    if (found[2].rows.size() < page) break;
    after = {found[2].rows.back()[0], found[2].rows.back()[1]};
  }
  replica.revision = removed_to;
  return {};
}

class Embedded final : public Backend {
 public:
  std::vector<db::Statement> to_upsert(const Collection& collection,
                                       const std::vector<Item>& items) const override {
    std::vector statements{next_revision(collection)};
    for (const Item& item : items) {
      const std::string_view floats(reinterpret_cast<const char*>(item.vector.data()),
                                    item.vector.size() * sizeof(float));
      statements.push_back(
          {"INSERT OR REPLACE INTO vector_items SELECT id, $2, revision, $3, $4 FROM vector_collections "
           "WHERE id = $1",
           {collection.id, item.id, dump(encode(item.metadata)), db::blob(floats)}});
    }
    return statements;
  }

  std::vector<db::Statement> to_remove(const Collection& collection,
                                       const std::vector<std::string>& ids) const override {
    const std::vector<Json> params{collection.id, dump(encode(ids))};
    return {next_revision(collection),
            {"DELETE FROM vector_removals WHERE collection = $1 AND revision < $2",
             {collection.id, collection.revision - kept_revisions}},
            {"INSERT OR IGNORE INTO vector_removals SELECT c.id, c.revision, value FROM vector_collections "
             "c, json_each($2) "
             "WHERE c.id = $1",
             params},
            {"DELETE FROM vector_items WHERE collection = $1 AND id IN (SELECT value FROM json_each($2))",
             params}};
  }

  std::vector<db::Statement> to_drop(const Collection& collection) override {
    const std::scoped_lock lock(mutex_);
    replicas_.erase(collection.id);
    return {};
  }

  db::Statement to_count(const Collection& collection) const override {
    return {"SELECT count(*) FROM vector_items WHERE collection = $1", {collection.id}};
  }

  Result<std::vector<Match>> nearest(const Collection& collection, const Search& wanted,
                                     const Conditions& conditions, const Call& call) override {
    TENON_TRY(replica, replica_of(collection, call));
    if (const std::shared_lock lock(replica->mutex); replica->revision == collection.revision)
      return replica->matrix.nearest(wanted.vector, wanted.limit, conditions);
    const std::scoped_lock lock(replica->mutex);
    TENON_CHECK(catch_up(*replica, collection, call));
    return replica->matrix.nearest(wanted.vector, wanted.limit, conditions);
  }

 private:
  static db::Statement next_revision(const Collection& collection) {
    return {"UPDATE vector_collections SET revision = revision + 1 WHERE id = $1", {collection.id}};
  }

  Result<std::shared_ptr<Replica>> replica_of(const Collection& collection, const Call& call) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = replicas_.find(collection.id); known != replicas_.end()) return known->second;
    // Before it takes more memory, it lets go of the collections that other processes have dropped.
    TENON_TRY(
        gone,
        db::query(call,
                  "SELECT value FROM json_each($1) WHERE value NOT IN (SELECT id FROM vector_collections)",
                  {dump(known_ids())}));
    for (const db::Row& row : gone.rows) replicas_.erase(row.at(0).get<std::string>());
    return replicas_[collection.id] = std::make_shared<Replica>();
  }

  Json known_ids() const {
    Json ids = Json::array();
    for (const auto& [id, replica] : replicas_) ids.push_back(id);
    return ids;
  }

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Replica>> replicas_;
};

}  // namespace

std::unique_ptr<Backend> embedded_backend() {
  return std::make_unique<Embedded>();
}

}  // namespace tenon::vectors
