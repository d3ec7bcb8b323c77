// Modules that come with a project. Like its settings, they are trusted by their content.
#pragma once

#include "kernel/catalog/module.hpp"
#include "kernel/settings/trust.hpp"

namespace tenon::runtime {

/// Each file's name and content, or a link's target, in an order and a form that no two sources share. Of a
/// source that Tenon builds, it leaves out what the build does.
Result<std::string> source_content(const std::filesystem::path& source, bool is_built);

/// Without `whole`, of a library it reads the manifest alone, which is quick, and all that counts until the
/// module boots.
Trust trust_in(const TrustStore& store, const Module& module, bool whole);

/// Why a module with that trust is not used, unless it is given.
Result<> require_trust(Trust trust);

}  // namespace tenon::runtime
