// A module's folder on its author's disk, read for packing.
#pragma once

#include "format/manifest.hpp"
#include "format/writer.hpp"

namespace tenon::bundle {

struct Gathered {
  Manifest manifest;
  Build build;
  Contents contents;
  /// Where that differs from the module's.
  std::optional<std::string> bundle_name{};
};

/// `folder` holds a built module, one that is only data, a script, or a source whose build is in dist/NAME.
/// Hidden files, bundles and `output` are left out. `room` is lowered by the size of the rest.
Result<Gathered> gather_module(const Call& call, const fs::path& folder, const fs::path& output,
                               std::uint64_t& room);

}  // namespace tenon::bundle
