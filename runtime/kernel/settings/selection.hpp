// Which modules the settings, the environment and the profile ask for.
#pragma once

#include "kernel/settings/settings.hpp"

namespace tenon::runtime {

/// `profile` is from the command line, or empty. The result refers to `settings` and `environment`.
Result<Selection> read_selection(const Settings& settings, const Places& places, const Catalog& catalog,
                                 const Environment& environment, std::string profile);

/// The setting modules.instances.
std::map<std::string, std::string> instances_in(const Settings& settings);

}  // namespace tenon::runtime
