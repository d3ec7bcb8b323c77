// What a module's code is checked against and given before it is created, here or in a worker.
#pragma once

#include "catalog/module.hpp"
#include "worker/proxy.hpp"

namespace tenon::runtime {

struct Core;

/// The host has routed and validated by the manifest, so the code must describe what that says.
Result<> check_fresh(const Result<Json>& document, const std::string& description);

/// A module that came with the project must be as it was when the user trusted it.
Result<> check_trusted(const Core& core, const Module& module);

/// The JSON that `create` takes.
Result<std::string> setup_of(const Core& core, const Module& module, std::string_view folder);

/// For one build of the module. `build` and `document` must last as long as the host.
Result<Proxy::Recipe> recipe_for(Core& core, const Module& module, const Installed& build,
                                 const Result<Json>& document);

}  // namespace tenon::runtime
