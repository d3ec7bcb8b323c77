#include "uploads.hpp"

#include "stores/stores.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::storage {
namespace {

Result<db::Rows> uploads_where(std::string_view condition, std::vector<Json> params, Call& call,
                               std::optional<Handle> transaction = {}) {
  if (!call.state<Stores>().s3) return db::Rows{};
  return db::query(
      call,
      concat("SELECT content_id, space, key, content_type, metadata, seen FROM storage_uploads WHERE ",
             condition),
      std::move(params), transaction);
}

Result<bool> settle(const db::Rows& uploads, Call& call, std::optional<Handle> transaction = {}) {
  // By their times, so that the latest is committed last.
  std::multimap<std::int64_t, std::pair<Row, db::Statement>> arrived;
  for (const db::Row& upload : uploads.rows) {
    TENON_TRY(arrival, call.state<Stores>().s3->inspect(upload.at(0), call));
    if (!arrival || arrival->version == upload.at(5).get_ref<const std::string&>()) continue;
    TENON_TRY(metadata, parse_json(upload.at(4).get_ref<const std::string&>()).and_then(decode<Metadata>));
    Row row{upload[1],
            upload[0],
            {upload[2], arrival->size, upload[3], utc_text(arrival->modified_ms), {}, metadata}};
    db::Statement claim{"UPDATE storage_uploads SET seen = $2 WHERE content_id = $1 AND seen = $3",
                        {upload[0], arrival->version, upload[5]}};
    arrived.emplace(arrival->modified_ms, std::pair(std::move(row), std::move(claim)));
  }
  for (const auto& [time, found] : arrived) {
    // After a conflict, another call has done it.
    const auto committed = commit_row(call, found.first, found.second, transaction);
    if (!committed && committed.error().code != Code::conflict) return fail(committed.error());
  }
  return !arrived.empty();
}

Result<> forget_old_uploads(Call& call) {
  TENON_TRY(old, uploads_where("expires < tenon_now() - $1 ORDER BY expires LIMIT 4", {day_ms}, call));
  for (const db::Row& upload : old.rows) {
    TENON_CHECK(settle_key(upload.at(1), upload.at(2), call));
    TENON_CHECK(db::query(call, "DELETE FROM storage_uploads WHERE content_id = $1", {upload[0]}));
  }
  return {};
}

}  // namespace

Result<> expect_upload(const Link& link, const Row& row, std::uint32_t seconds) {
  TENON_CHECK(db::query(link, "INSERT INTO storage_uploads VALUES ($1, $2, $3, $4, $5, tenon_now() + $6, '')",
                        {row.blob, row.space, row.object.key, row.object.content_type,
                         dump(encode(row.object.metadata)), std::int64_t{seconds} * 1000}));
  return {};
}

Result<> settle_key(const std::string& space, const std::string& key, Call& call,
                    std::optional<Handle> transaction) {
  TENON_TRY(uploads,
            uploads_where("space = $1 AND key = $2 ORDER BY expires", {space, key}, call, transaction));
  TENON_CHECK(settle(uploads, call, transaction));
  return {};
}

Result<bool> settle_page(const std::string& space, const Range& range, const std::optional<std::string>& last,
                         Call& call) {
  TENON_TRY(uploads,
            uploads_where("space = $1 AND key >= $2 AND key <= coalesce($3, key) AND seen = '' "
                          "AND substr(key, 1, length($4)) = $4 ORDER BY expires",
                          {space, std::max(range.prefix, range.after), encode(last), range.prefix}, call));
  return settle(uploads, call);
}

void sweep_uploads(Call& call) {
  if (const auto swept = forget_old_uploads(call); !swept)
    call.log_warning("old presigned uploads are left for later: ", swept.error().message);
}

}  // namespace tenon::storage
