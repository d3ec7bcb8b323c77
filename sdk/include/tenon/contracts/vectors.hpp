// The `vectors` module: finds the vectors nearest to one, by cosine, among those whose metadata pass a
// filter.
//
// On SQLite the search is exact. On PostgreSQL it is approximate, by pgvector's HNSW. Each module has a space
// of collections under its own name, and only one that is not confined may name another.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::vectors {

inline constexpr std::size_t most_dimensions = 16'000;
inline constexpr std::size_t most_name_bytes = 512;
inline constexpr std::size_t most_metadata_bytes = std::size_t{16} << 10;

/// Each value is a string, a number, a boolean, or a list of those.
using Metadata = std::map<std::string, Json>;

/// A condition for each field, and all must hold. One is a value, or an object with some of `eq`, `ne`, `in`,
/// and for numbers `gt`, `gte`, `lt` and `lte`. A list equals each of its items. Only `ne` holds for an
/// absent field.
///   {"lang": "en", "year": {"gte": 2020}, "tags": {"in": ["faq", "manual"]}}
using Filter = std::map<std::string, Json>;

struct Name {
  std::string collection;
  std::optional<std::string> space;
  static constexpr auto fields =
      tenon::fields(field("collection", &Name::collection),
                    field("space", &Name::space, "By default the calling module's"));
};

struct Change : Name {
  std::optional<Handle> transaction;
  static constexpr auto fields = std::tuple_cat(
      Name::fields, tenon::fields(field("transaction", &Change::transaction, "From db.begin")));
};

struct Item {
  std::string id;
  std::vector<float> vector;
  Metadata metadata;
  static constexpr auto fields = tenon::fields(field("id", &Item::id), field("vector", &Item::vector),
                                               field("metadata", &Item::metadata).defaulted());
};

struct Upsert : Change {
  std::vector<Item> items;
  static constexpr auto fields =
      std::tuple_cat(Change::fields, tenon::fields(field("items", &Upsert::items).not_empty()));
};

/// All or none. A collection begins with its first vector, and keeps that one's number of dimensions.
inline constexpr Service<Upsert, void> upsert{"vectors.upsert",
                                              "Adds vectors, or replaces those with the same ids"};

struct Removal : Change {
  std::vector<std::string> ids;
  static constexpr auto fields =
      std::tuple_cat(Change::fields, tenon::fields(field("ids", &Removal::ids).not_empty()));
};

/// Gives how many there were.
inline constexpr Service<Removal, std::uint64_t> remove{"vectors.delete", "Deletes vectors"};

/// Gives whether there was one.
inline constexpr Service<Change, bool> drop{"vectors.drop", "Deletes a collection"};

struct Search : Name {
  std::vector<float> vector;
  std::uint32_t limit = 10;
  Filter filter;
  static constexpr auto fields =
      std::tuple_cat(Name::fields, tenon::fields(field("vector", &Search::vector),
                                                 field("limit", &Search::limit).range(1, 1000).defaulted(),
                                                 field("filter", &Search::filter).defaulted()));
};

struct Match {
  std::string id;
  double score = 0;
  Metadata metadata;
  static constexpr auto fields =
      tenon::fields(field("id", &Match::id), field("score", &Match::score, "The cosine, from -1 to 1"),
                    field("metadata", &Match::metadata));
};

struct Matches {
  std::vector<Match> matches;
  static constexpr auto fields = tenon::fields(field("matches", &Matches::matches));
};

/// It sees what is committed. It gives fewer than `limit` only if no more pass the filter, and none for a
/// collection that does not exist.
inline constexpr Service<Search, Matches> search{"vectors.search", "The nearest vectors, the best first"};

struct Space {
  std::optional<std::string> space;
  static constexpr auto fields =
      tenon::fields(field("space", &Space::space, "By default the calling module's"));
};

struct Summary {
  std::string collection;
  std::uint32_t dimensions = 0;
  std::uint64_t count = 0;
  static constexpr auto fields =
      tenon::fields(field("collection", &Summary::collection), field("dimensions", &Summary::dimensions),
                    field("count", &Summary::count));
};

inline constexpr Service<Space, std::vector<Summary>> list{"vectors.list", "The collections"};

}  // namespace tenon::vectors
