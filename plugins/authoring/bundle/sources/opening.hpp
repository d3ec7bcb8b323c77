// Makes a bundle of whatever `bundle install` is given.
#pragma once

#include "format/reader.hpp"
#include "sources/location.hpp"
#include "store/store.hpp"

namespace tenon::bundle {

struct Opened {
  std::unique_ptr<Reader> reader;
  /// With its source as it is recorded, and its commit.
  Origin origin;
};

/// A file, a URL, a folder or a place in a git repository. A relative path starts at `base`. With `may_build`
/// off, it refuses a script's source, whose build would run it.
Result<Opened> open_origin(Call& call, Origin origin, const fs::path& base, bool may_build = true);

/// The same for what a user types, which may be NAME@SOURCE too.
Result<Opened> open_source(Call& call, const std::string& typed, const fs::path& base, bool may_build = true);

}  // namespace tenon::bundle
