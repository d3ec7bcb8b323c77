// How one kind of database keeps and searches a collection. Every vector that it gets has length 1.
#pragma once

#include "filter.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::vectors {

struct Collection {
  /// Digits and small letters. A collection that is dropped and begun again has another.
  std::string id;
  std::uint32_t dimensions = 0;
  /// On SQLite it counts the changes.
  std::int64_t revision = 0;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Before anything but a drop.
  virtual Result<> prepare(const Collection& /*collection*/, std::optional<Handle> /*transaction*/,
                           const Call& /*call*/) {
    return {};
  }

  // These give statements that run as one batch.
  virtual std::vector<db::Statement> to_upsert(const Collection& collection,
                                               const std::vector<Item>& items) const = 0;
  /// The last one's `changes` are how many it deleted.
  virtual std::vector<db::Statement> to_remove(const Collection& collection,
                                               const std::vector<std::string>& ids) const = 0;
  /// What must go besides the rows of the migration's tables.
  virtual std::vector<db::Statement> to_drop(const Collection& collection) = 0;
  virtual db::Statement to_count(const Collection& collection) const = 0;

  /// In any order.
  virtual Result<std::vector<Match>> nearest(const Collection& collection, const Search& wanted,
                                             const Conditions& conditions, const Call& call) = 0;
};

std::unique_ptr<Backend> embedded_backend();
std::unique_ptr<Backend> pgvector_backend();

}  // namespace tenon::vectors
