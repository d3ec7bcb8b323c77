// The checks that only read. They run nothing of the module.
#pragma once

#include "checking/report.hpp"
#include "files.hpp"

namespace tenon::authoring {

/// Returns whether it is worth loading.
bool check_exports(const fs::path& library, Report& report);
void check_names(const Json& descriptor, Report& report);
/// Returns whether they compile, without which a host refuses each call.
bool check_schemas(const Call& call, const Json& descriptor, Report& report);

}  // namespace tenon::authoring
