// The rows that say which objects there are.
//
// A blob is written first, and then one commit makes it its key's object. A blob that no object has is
// `loose`: it is noted before its first byte, or in the commit that lets go of it. So a crash at any point
// loses no object, and leaves nothing that a sweep does not find.
#pragma once

#include "tenon/contracts/db.hpp"
#include "tenon/contracts/storage.hpp"
#include "tenon/module.hpp"

namespace tenon::storage {

inline constexpr std::int64_t day_ms = 86'400'000;

struct Row {
  std::string space;
  std::string blob;
  Object object;
};

Result<std::optional<Row>> find_row(const Link& link, const std::string& space, const std::string& key);
/// One more than the limit, if there are that many.
Result<std::vector<Row>> list_rows(const Link& link, const std::string& space, const Range& range);

/// Notes a blob that is about to be written. It has a day.
Result<> reserve_blob(const Link& link, const std::string& blob);
db::Statement claim_of_reserved(const std::string& blob);
/// Makes the blob its key's object, and lets go of the one before. `conflict` if `claim` touches no row.
Result<> commit_row(const Link& link, const Row& row, db::Statement claim,
                    std::optional<Handle> transaction = {});
Result<bool> delete_row(const Link& link, const std::string& space, const std::string& key,
                        std::optional<Handle> transaction);

/// Erases a reserved blob that will never be claimed. It works also after a cancellation.
void abandon_blob(const std::string& blob, Call& call);
/// Erases more loose blobs than a write lets go of. What fails is logged, and left for later.
void sweep_blobs(Call& call);

void add_tables(Module& module);

}  // namespace tenon::storage
