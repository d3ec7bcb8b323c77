#include "catalog.hpp"

#include "stores/stores.hpp"

namespace tenon::storage {
namespace {

constexpr const char* tables = R"(CREATE TABLE storage_objects (
  space TEXT NOT NULL, key TEXT COLLATE "C" NOT NULL, content_id TEXT NOT NULL UNIQUE, size BIGINT NOT NULL,
  content_type TEXT NOT NULL, modified TEXT NOT NULL, sha256 TEXT, metadata TEXT NOT NULL,
  PRIMARY KEY (space, key));
CREATE TABLE storage_loose (content_id TEXT PRIMARY KEY, due BIGINT NOT NULL);
CREATE INDEX storage_loose_by_due ON storage_loose (due);
CREATE TABLE storage_uploads (
  content_id TEXT PRIMARY KEY, space TEXT NOT NULL, key TEXT COLLATE "C" NOT NULL, content_type TEXT NOT NULL,
  metadata TEXT NOT NULL, expires BIGINT NOT NULL, seen TEXT NOT NULL);
CREATE INDEX storage_uploads_by_key ON storage_uploads (space, key);
CREATE INDEX storage_uploads_by_expiry ON storage_uploads (expires);
CREATE TABLE storage_secret (id BIGINT PRIMARY KEY, secret TEXT NOT NULL))";

constexpr std::string_view select_rows =
    "SELECT content_id, key, size, content_type, modified, sha256, metadata FROM storage_objects WHERE space "
    "= $1 AND ";

Result<Row> row_of(const std::string& space, const db::Row& row) {
  TENON_TRY(metadata, parse_json(row.at(6).get_ref<const std::string&>()).and_then(decode<Metadata>));
  TENON_TRY(sha256, decode<std::optional<std::string>>(row.at(5)));
  return Row{space, row.at(0), {row.at(1), row.at(2), row.at(3), row.at(4), sha256, std::move(metadata)}};
}

/// `kept` is a blob that stays the key's.
db::Batch letting_go(const std::string& space, const std::string& key, const std::string& kept) {
  return {.statements = {{"INSERT INTO storage_loose SELECT content_id, tenon_now() FROM storage_objects "
                          "WHERE space = $1 AND key = $2 AND content_id <> $3 ON CONFLICT DO NOTHING",
                          {space, key, kept}}},
          .locks = {concat("storage ", space, ' ', key)}};
}

Result<> erase_loose(const std::string& blob, Call& call) {
  TENON_TRY(store, call.state<Stores>().holding(blob));
  TENON_CHECK(store->erase(blob, call));
  // A presigned URL may fill it again.
  TENON_CHECK(db::run(call.instance(),
                      {.statements = {{"DELETE FROM storage_loose WHERE content_id = $1", {blob}},
                                      {"UPDATE storage_uploads SET seen = '' WHERE content_id = $1", {blob}}},
                       .durable = false}));
  return {};
}

Result<> erase_due(Call& call) {
  TENON_TRY(
      due,
      db::query(call, "SELECT content_id FROM storage_loose WHERE due <= tenon_now() ORDER BY due LIMIT 8"));
  for (const db::Row& row : due.rows) {
    auto erased = erase_loose(row.at(0), call);
    if (erased) continue;
    TENON_CHECK(db::query(call, "UPDATE storage_loose SET due = tenon_now() + 3600000 WHERE content_id = $1",
                          {row[0]}));
    return erased;
  }
  return {};
}

}  // namespace

Result<std::optional<Row>> find_row(const Link& link, const std::string& space, const std::string& key) {
  TENON_TRY(found, db::query(link, concat(select_rows, "key = $2"), {space, key}));
  if (found.rows.empty()) return std::nullopt;
  return row_of(space, found.rows[0]);
}

Result<std::vector<Row>> list_rows(const Link& link, const std::string& space, const Range& range) {
  // Those with the prefix come first among the keys from it on, so no pattern is needed.
  TENON_TRY(found, db::query(link, concat(select_rows, "key >= $2 AND key <> $3 ORDER BY key LIMIT $4"),
                             {space, std::max(range.prefix, range.after), range.after, range.limit + 1}));
  std::vector<Row> rows;
  for (const db::Row& columns : found.rows) {
    TENON_TRY(row, row_of(space, columns));
    if (row.object.key.starts_with(range.prefix)) rows.push_back(std::move(row));
  }
  return rows;
}

Result<> reserve_blob(const Link& link, const std::string& blob) {
  TENON_CHECK(db::run(
      link, {.statements = {{"INSERT INTO storage_loose VALUES ($1, tenon_now() + $2)", {blob, day_ms}}},
             .durable = false}));
  return {};
}

db::Statement claim_of_reserved(const std::string& blob) {
  // The margin keeps it apart from a sweep.
  return {"DELETE FROM storage_loose WHERE content_id = $1 AND due > tenon_now() + 60000", {blob}};
}

Result<> commit_row(const Link& link, const Row& row, db::Statement claim,
                    std::optional<Handle> transaction) {
  const Object& object = row.object;
  db::Batch batch = letting_go(row.space, object.key, row.blob);
  batch.transaction = transaction;
  claim.needs_row = true;
  batch.statements.push_back(std::move(claim));
  batch.statements.push_back({"DELETE FROM storage_loose WHERE content_id = $1", {row.blob}});
  batch.statements.push_back(
      {"DELETE FROM storage_objects WHERE space = $1 AND key = $2", {row.space, object.key}});
  batch.statements.push_back({"INSERT INTO storage_objects VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                              {row.space, object.key, row.blob, object.size, object.content_type,
                               object.modified, encode(object.sha256), dump(encode(object.metadata))}});
  TENON_CHECK(db::run(link, std::move(batch)));
  return {};
}

Result<bool> delete_row(const Link& link, const std::string& space, const std::string& key,
                        std::optional<Handle> transaction) {
  db::Batch batch = letting_go(space, key, "");
  batch.statements.push_back({"DELETE FROM storage_objects WHERE space = $1 AND key = $2", {space, key}});
  batch.transaction = transaction;
  TENON_TRY(results, db::run(link, std::move(batch)));
  return results.back().changes > 0;
}

void abandon_blob(const std::string& blob, Call& call) {
  if (const auto erased = erase_loose(blob, call); !erased)
    call.log_debug("an unfinished object is left for a later sweep: ", erased.error().message);
}

void sweep_blobs(Call& call) {
  if (const auto erased = erase_due(call); !erased)
    call.log_warning("an old object's bytes are left for later: ", erased.error().message);
}

void add_tables(Module& module) {
  module.data(std::string(db::migration_kind), "objects", encode(db::Migration{1, tables}));
}

}  // namespace tenon::storage
