// What a module's code is checked against and given before it is created, here or in a worker.
#pragma once

#include "kernel/settings/settings.hpp"

namespace tenon::runtime {

/// The host has routed and validated by the manifest, so the code must describe what that says.
Result<> check_fresh(const Result<Json>& document, const std::string& description);

/// Safe to use from any thread.
class Setups {
 public:
  Setups(const Places& places, const Settings& settings) : places_(places), settings_(settings) {}

  /// A module that came with the project must be as it was when the user trusted it.
  Result<> check_trusted(const Module& module) const;
  /// The JSON that `create` takes.
  Result<std::string> of(const Module& module, std::string_view folder) const;

 private:
  /// The start of every module's setup: a JSON object without its closing brace.
  const std::string& common() const;

  const Places& places_;
  const Settings& settings_;
  mutable std::once_flag made_;
  mutable std::string common_;
};

}  // namespace tenon::runtime
