// Reads a module.json, and checks it.
#pragma once

#include <string_view>
#include <vector>

#include "common/descriptors.hpp"

namespace tenon::runtime {

struct Requirement {
  std::string_view name;
  std::string_view range;
  bool optional = false;
};

/// They point into `document`.
std::vector<Requirement> requirements_in(const Json& document);

/// Parses a module.json as people save it, and checks it against the published schema.
Result<Json> parse_manifest(std::string_view text, std::string_view origin);

/// Checks what a manifest's schema cannot say.
Result<> check_manifest(const Json& document);

/// Checks descriptors that a module adds at boot.
Result<> check_descriptors(const Json& descriptors);
/// Only their names and handlers.
Result<> check_contributions(const std::vector<Json>& descriptors);

/// One of descriptors_in(), or null.
Json descriptor_in(const Json& document, std::size_t place);

}  // namespace tenon::runtime
