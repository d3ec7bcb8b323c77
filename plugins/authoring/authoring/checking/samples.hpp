// Inputs to try a handler with.
#pragma once

#include "tenon/json.hpp"

namespace tenon::authoring {

/// The schema's examples, then its plainest value, then that value with one part at a time made extreme, of
/// a wrong type or missing. Always the same. The host keeps from the handler those that the schema refuses.
/// `file` stands for each path.
std::vector<Json> samples_of(const Json& schema, std::string_view file);

}  // namespace tenon::authoring
