// From a set of modules to a boot order. No I/O.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kernel/catalog/module.hpp"

namespace tenon::runtime {

/// `modules` is sorted by name. Null where none has that name.
Module* module_named(std::span<Module* const> modules, std::string_view name);

/// " (did you mean 'NAME'?)", or "" where no module's name is close.
std::string suggest_module(std::span<Module* const> modules, std::string_view name);

/// Links each module to those that it needs, rules out those whose requirements cannot be met, and
/// returns all in boot order: requirements first, ties by name. `modules` is sorted by name.
std::vector<Module*> resolve(std::span<Module* const> modules);

}  // namespace tenon::runtime
