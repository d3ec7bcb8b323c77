// All the checks of one built module, in order.
#pragma once

#include "checking/report.hpp"
#include "files.hpp"

namespace tenon::authoring {

/// A fault of the module is in the report. An error means that it could not be checked.
Result<Report> examine(Call& call, const fs::path& folder, std::string_view settings);

}  // namespace tenon::authoring
