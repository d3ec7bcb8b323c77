// A project's module as it was at one moment, so that what is trusted is what was shown.
#pragma once

#include "kernel/settings/project_modules.hpp"
#include "tenon/call.hpp"

namespace tenon::runtime {

struct ModuleSnapshot {
  /// A folder, or one file.
  std::filesystem::path source;
  std::string manifest;
  std::string content;
  /// The host runs a copy of it, which it builds.
  bool is_built = false;

  static Result<ModuleSnapshot> take(const std::filesystem::path& source);

  /// It builds the copy first, if there is to be one.
  Result<> give_trust(const std::filesystem::path& state_folder, Call& call) const;
};

Json parsed_leniently(std::string text);

Result<> revoke_trust(const TrustStore& store, const std::filesystem::path& source);

}  // namespace tenon::runtime
