// A presigned upload goes straight to S3, and nobody tells Tenon. So its URL has a row, and whoever looks at
// the key first asks the bucket whether something has arrived.
#pragma once

#include "catalog.hpp"

namespace tenon::storage {

Result<> expect_upload(const Link& link, const Row& row, std::uint32_t seconds);

/// Makes objects of what has arrived for one key.
Result<> settle_key(const std::string& space, const std::string& key, Call& call,
                    std::optional<Handle> transaction = {});
/// The same for the first arrivals within a page that ends at `last`, if anywhere. Gives whether there were
/// any.
Result<bool> settle_page(const std::string& space, const Range& range, const std::optional<std::string>& last,
                         Call& call);
/// Takes a last look at some whose URL ended a day ago, and forgets them.
void sweep_uploads(Call& call);

}  // namespace tenon::storage
