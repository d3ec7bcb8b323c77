// What a manifest may ask for, as far as its text tells. The manifest has passed its schema.
#pragma once

#include <filesystem>

#include "tenon/codec.hpp"
#include "tenon/json.hpp"

namespace tenon {

inline constexpr std::array host_kinds{"tool",     "verb",   "service",    "hook",
                                       "agentsMd", "roHint", "doctorCheck"};

/// What git and Tenon obey in a project, and so no worker writes.
inline constexpr std::array guarded_names{".git", ".tenon", "tenon.json", ".brass-agent.json"};

inline Result<> check_permitted_paths(const Json& manifest) {
  for (const std::string_view access : {"read", "write"}) {
    for (const Json& item : member(member(manifest, "permissions"), access)) {
      const std::string path = std::filesystem::path(item.get<std::string>()).lexically_normal();
      const auto names = split(path, '/');
      const bool guarded =
          access == "write" && std::ranges::find_first_of(names, guarded_names) != names.end();
      if (!guarded && names.front() != "..") continue;
      return fail(Code::forbidden,
                  concat("its permission to ", access, ' ', dump(item),
                         guarded ? " is never given" : " leads out of the project"),
                  "Take it out of its manifest.");
    }
  }
  return {};
}

/// Of a manifest's "permissions": the hosts for each of its secrets.
inline std::map<std::string, std::vector<std::string>> secrets_in(const Json& permissions) {
  std::map<std::string, std::vector<std::string>> secrets;
  for (const auto& [name, secret] : member(permissions, "secrets").items())
    secrets[name] =
        decode<std::vector<std::string>>(member(secret, "hosts")).value_or(std::vector<std::string>());
  return secrets;
}

/// Another module's kind may let a contribution see or steer calls, so a confined module must declare it.
inline Result<> check_kinds(const Json& manifest) {
  Json kinds = manifest.value("dynamic", Json::array());
  for (const Json* listed :
       {&member(member(manifest, "code"), "contributions"), &member(manifest, "contributions")}) {
    for (const Json& descriptor : *listed) kinds.push_back(member(descriptor, "kind"));
  }
  for (const Json& kind : kinds) {
    if (has(host_kinds, kind) || has(member(member(manifest, "permissions"), "kinds"), kind)) continue;
    return fail(Code::forbidden,
                concat("it is confined, so its contribution of the kind ", dump(kind), " needs a permission"),
                concat(R"(Add "permissions": {"kinds": [)", dump(kind), "]} to its manifest."));
  }
  return {};
}

}  // namespace tenon
