// A module's manifest, as far as installing needs it. Nothing here loads a library.
#pragma once

#include <functional>

#include "common/descriptors.hpp"
#include "format/index.hpp"
#include "tenon/call.hpp"

namespace tenon::bundle {

struct Requirement {
  std::string name;
  std::string range;  ///< Empty for any version.
};

struct Manifest {
  std::string name;
  std::string version;
  std::string library;  ///< Empty for a module that is only data.
  std::vector<Requirement> requirements;
  Json document;

  /// Takes whatever it can from JSON that nobody has checked.
  static Result<Manifest> parse(std::string text, std::string_view origin);
  static Result<Manifest> read(const fs::path& folder);
};

/// By the published schema, and the rules that a schema cannot state.
Result<> check_manifest(const Call& call, const Manifest& manifest);

/// Whether a build is what the index says. `library_start` holds the first bytes of its library, if any.
Result<> check_build(const Build& build, const Manifest& manifest, std::string_view library_start);

}  // namespace tenon::bundle
