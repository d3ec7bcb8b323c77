// What `mcp add` lets a confined server do: that which the user's own command line names.
#pragma once

#include "tenon/instance.hpp"

namespace tenon::mcp {

/// It may change a folder among `words`, and read a file with the package that it belongs to.
Result<Json> permissions_for(const std::vector<std::string>& words, const Instance& instance,
                             bool is_projects);

}  // namespace tenon::mcp
