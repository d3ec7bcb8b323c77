// Tells whether the project's sources have changed between two moments, whoever changed them.
#pragma once

#include "rules/layout.hpp"

namespace tenon::workspace {

/// See Revision::files.
std::optional<std::string> digest_of_sources(const Layout& layout, const Surveying& limits);

}  // namespace tenon::workspace
