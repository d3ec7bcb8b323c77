// The part of the confinement that bubblewrap does not offer.
#pragma once

#include "control.hpp"

namespace tenon::sandbox {

/// The supervisor does this to itself before it starts anything.
Result<> harden(const control::Setup& setup);

}  // namespace tenon::sandbox
