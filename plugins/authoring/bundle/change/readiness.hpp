// Whether the modules that a change brings would work here. None of their code runs for that.
#pragma once

#include "store/store.hpp"

namespace tenon::bundle {

/// Their level of the ABI, and what other modules say of their contributions, such as their migrations.
/// `replaced` is the manifest of the module in use, or null.
Result<> check_readiness(const Call& call, const Manifest& manifest, const Json& replaced);

/// Finds the interpreters of the scripts among `bundles`, and installs their dependencies.
Result<> prepare_scripts(const Call& call, const Store& store, const Bundles& bundles);

}  // namespace tenon::bundle
