// The detectors that other modules contribute.
#pragma once

#include <functional>

#include "folder.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::project {

/// What the detector with this descriptor finds in `root`. `run_handler` is called only if it has a
/// handler and applies. A detector that is wrong or fails gives only evidence of that.
Detection apply_detector(const Json& descriptor, const Folder& root,
                         const std::function<Result<Detection>()>& run_handler);

}  // namespace tenon::project
