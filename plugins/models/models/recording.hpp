// A recording is a model's answers, one JSON object a line.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::model {

/// Appends the answer to the call's prompt to the file that TENON_RECORD names, if it names one.
Result<> record_step(const Call& call, const Answer& answer);

}  // namespace tenon::model
