// A host reads its settings once. One that runs for long can ask whether the files still say the same.
#pragma once

#include "tenon/link.hpp"

namespace tenon::host {

/// A file counts if it has come or gone, if its values differ, or if it has gained or lost the user's trust.
/// It fails as a new host would, where a file cannot be read.
inline constexpr Service<Nothing, std::vector<std::string>> stale_settings{
    "host.staleSettings", "The settings files that have changed since the host read them"};

}  // namespace tenon::host
