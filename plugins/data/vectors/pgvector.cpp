// On PostgreSQL each collection is a table with an HNSW index. It is made on first use, so a database that
// keeps no vectors needs no pgvector. What `db copy` has left in vector_items moves into it then.

#include <charconv>

#include "backend.hpp"
#include "tenon/support/transactions.hpp"

namespace tenon::vectors {
namespace {

/// The most that HNSW indexes, in full and in half precision.
constexpr std::uint32_t most_indexed = 2000;
constexpr std::uint32_t most_indexed_halves = 4000;

std::string table_of(const Collection& collection) {
  return "vectors_" + collection.id;
}

std::string literal_of(std::span<const float> vector) {
  std::string text;
  std::array<char, 32> digits{};
  for (const float number : vector) {
    text += text.empty() ? '[' : ',';
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
  return text + ']';
}

/// The type in which the index has the vectors.
std::string indexed_type(const Collection& collection) {
  const bool halves = collection.dimensions > most_indexed && collection.dimensions <= most_indexed_halves;
  return concat(halves ? "halfvec(" : "vector(", collection.dimensions, ')');
}

/// It adds each field and value to `params`.
std::string sql_of(const Condition& condition, std::vector<Json>& params) {
  const auto bound = [&](std::string text) {
    params.emplace_back(std::move(text));
    return concat('$', params.size(), "::text");
  };
  if (condition.compares()) {
    constexpr std::array signs{">", ">=", "<", "<="};
    const auto value = concat("metadata -> ", bound(condition.field));
    return concat("(jsonb_typeof(", value, ") = 'number' AND ", value, ' ',
                  signs.at(static_cast<std::size_t>(condition.test) - static_cast<std::size_t>(Test::gt)),
                  ' ', bound(dump(condition.values[0])), "::jsonb)");
  }
  std::string any = "false";
  for (const Json& value : condition.values) {
    for (const Json& form : {value, Json::array({value})})
      any += concat(" OR metadata @> ", bound(dump(Json::object({{condition.field, form}}))), "::jsonb");
  }
  return concat(condition.test == Test::ne ? "NOT (" : "(", any, ')');
}

class Pgvector final : public Backend {
 public:
  Result<> prepare(const Collection& collection, std::optional<Handle> transaction,
                   const Call& call) override {
    // Unlike to_regclass(), this sees a table that was committed while it waited for the lock.
    const db::Statement look{"SELECT 1 FROM pg_class WHERE relname = $1 AND relkind = 'r'",
                             {table_of(collection)}};
    TENON_TRY(found, db::run(call, {.statements = {look}, .transaction = transaction}));
    if (!found[0].rows.empty()) return {};
    return db::within_transaction(call, transaction, [&](Handle open) -> Result<> {
      TENON_TRY(
          again,
          db::run(call, {.statements = {look}, .transaction = open, .locks = {"vectors: a new table"}}));
      return again[0].rows.empty() ? create(collection, open, call) : Result<>();
    });
  }

  std::vector<db::Statement> to_upsert(const Collection& collection,
                                       const std::vector<Item>& items) const override {
    const auto sql = concat("INSERT INTO ", table_of(collection),
                            " VALUES ($1, $2::text::vector, $3::text::jsonb) ON CONFLICT (id) "
                            "DO UPDATE SET embedding = excluded.embedding, metadata = excluded.metadata");
    // Writers that take their rows in one order do not wait for each other in a circle.
    std::map<std::string_view, const Item*> ordered;
    for (const Item& item : items) ordered[item.id] = &item;
    std::vector<db::Statement> statements;
    statements.reserve(ordered.size());
    for (const auto& [id, item] : ordered)
      statements.push_back({sql, {id, literal_of(item->vector), dump(encode(item->metadata))}});
    return statements;
  }

  std::vector<db::Statement> to_remove(const Collection& collection,
                                       const std::vector<std::string>& ids) const override {
    return {{concat("DELETE FROM ", table_of(collection),
                    " WHERE id IN (SELECT json_array_elements_text($1::text::json))"),
             {dump(encode(ids))}}};
  }

  std::vector<db::Statement> to_drop(const Collection& collection) override {
    return {{"DROP TABLE IF EXISTS " + table_of(collection)}};
  }

  db::Statement to_count(const Collection& collection) const override {
    return {"SELECT count(*) FROM " + table_of(collection)};
  }

  Result<std::vector<Match>> nearest(const Collection& collection, const Search& wanted,
                                     const Conditions& conditions, const Call& call) override {
    db::Statement select{concat("SELECT id, -(embedding <#> $1::text::vector), metadata::text FROM ",
                                table_of(collection), " WHERE true"),
                         {literal_of(wanted.vector), wanted.limit}};
    for (const Condition& condition : conditions) select.sql += " AND " + sql_of(condition, select.params);
    const auto type = indexed_type(collection);
    const db::Statement tuning{
        "SELECT set_config('hnsw.ef_search', $1, true), set_config('hnsw.iterative_scan', 'relaxed_order', "
        "true), "
        "set_config('plan_cache_mode', 'force_custom_plan', true)",
        {concat(std::clamp(2 * wanted.limit, 100U, 1000U))}};
    // The index gives up on a filter that few pass. Then only the exact order, which it cannot serve, finds
    // all.
    db::Rows found;
    for (const auto& order : {concat("embedding::", type, " <#> $1::text::", type), std::string("2 DESC")}) {
      TENON_TRY(
          results,
          db::run(call, {{tuning, {concat(select.sql, " ORDER BY ", order, " LIMIT $2"), select.params}}}));
      found = std::move(results.at(1));
      if (found.rows.size() == wanted.limit) break;
    }
    std::vector<Match> matches;
    for (const db::Row& row : found.rows) {
      TENON_TRY(metadata, metadata_in(row.at(2)));
      matches.push_back({row[0], row[1], std::move(metadata)});
    }
    return matches;
  }

 private:
  Result<> create(const Collection& collection, Handle transaction, const Call& call) const {
    if (auto made = db::query(call, "CREATE EXTENSION IF NOT EXISTS vector", {}, transaction); !made) {
      if (made.error().code != Code::validation && made.error().code != Code::forbidden)
        return fail(made.error());
      return fail(Code::unavailable, concat("PostgreSQL has no pgvector: ", made.error().message),
                  "Install pgvector 0.8 or newer, and have a superuser run CREATE EXTENSION vector in this "
                  "database.");
    }
    const auto table = table_of(collection);
    TENON_CHECK(
        db::query(call,
                  concat("CREATE TABLE ", table, " (id TEXT COLLATE \"C\" PRIMARY KEY, embedding vector(",
                         collection.dimensions, ") NOT NULL, metadata JSONB NOT NULL)"),
                  {}, transaction));
    TENON_CHECK(adopt_copied(collection, transaction, call));
    const auto type = indexed_type(collection);
    db::Batch indexes{
        .statements = {{concat("CREATE INDEX ON ", table, " USING gin (metadata jsonb_path_ops)")}},
        .transaction = transaction};
    if (collection.dimensions <= most_indexed_halves) {
      indexes.statements.push_back({concat("CREATE INDEX ON ", table, " USING hnsw ((embedding::", type, ") ",
                                           type.substr(0, type.find('(')), "_ip_ops)")});
    }
    TENON_CHECK(db::run(call, std::move(indexes)));
    return {};
  }

  Result<> adopt_copied(const Collection& collection, Handle transaction, const Call& call) const {
    for (Json after = "";;) {
      TENON_TRY(page, db::query(call,
                                "SELECT id, floats, metadata FROM vector_items WHERE collection = $1 AND id "
                                "> $2 ORDER BY id LIMIT 200",
                                {collection.id, after}, transaction));
      if (page.rows.empty()) break;
      std::vector<Item> items;
      for (const db::Row& row : page.rows) {
        TENON_TRY(metadata, metadata_in(row.at(2)));
        items.push_back({row[0], std::vector<float>(collection.dimensions), std::move(metadata)});
        db::bytes_of(row[1]).copy(reinterpret_cast<char*>(items.back().vector.data()),
                                  collection.dimensions * sizeof(float));
      }
      TENON_CHECK(db::run(call, {.statements = to_upsert(collection, items), .transaction = transaction}));
      after = page.rows.back()[0];
    }
    TENON_CHECK(
        db::query(call, "DELETE FROM vector_items WHERE collection = $1", {collection.id}, transaction));
    return {};
  }
};

}  // namespace

std::unique_ptr<Backend> pgvector_backend() {
  return std::make_unique<Pgvector>();
}

}  // namespace tenon::vectors
