// A commit's files, from the user's own git with the user's own logins.
#pragma once

#include "sources/location.hpp"
#include "tenon/call.hpp"

namespace tenon::bundle {

struct Checkout {
  /// Of the whole repository, in the cache.
  fs::path top;
  std::string commit;
};

/// Of `commit`, or without one of the place's ref as it is now. No hook, filter or submodule of the
/// repository's runs.
Result<Checkout> check_out(Call& call, const GitPlace& place, const std::optional<std::string>& commit);

}  // namespace tenon::bundle
