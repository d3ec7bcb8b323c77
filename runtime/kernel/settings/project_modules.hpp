// Modules that come with a project. Like its settings, they are trusted by their content.
#pragma once

#include "kernel/settings/trust.hpp"

namespace tenon::runtime {

/// Of the manifest alone, which is quick, and all that counts until the module boots.
Trust trust_in_manifest(const TrustStore& store, const std::filesystem::path& folder);

/// Of every file in the folder.
Trust trust_in_folder(const TrustStore& store, const std::filesystem::path& folder);

/// A module as it was at one moment, so that what is trusted is what was shown.
struct ModuleSnapshot {
  std::filesystem::path folder;
  std::string manifest;
  std::string content;

  static Result<ModuleSnapshot> take(const std::filesystem::path& folder);
};

Result<> give_trust(const TrustStore& store, const ModuleSnapshot& module);
Result<> revoke_trust(const TrustStore& store, const std::filesystem::path& folder);

/// Why a module with that trust is not used.
Error untrusted_module(Trust trust);

}  // namespace tenon::runtime
