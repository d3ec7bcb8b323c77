// What a manifest may ask for, as far as its text tells. The manifest has passed its schema.
#pragma once

#include <filesystem>

#include "common/command_lines.hpp"
#include "common/requirements.hpp"
#include "tenon/codec.hpp"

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

/// What its contributions and requirements need, confined, and its "permissions" lack, in the form of those.
inline Json missing_permissions(const Json& manifest) {
  const Json& granted = member(manifest, "permissions");
  Json missing = Json::object();
  Json kinds = manifest.value("dynamic", Json::array());
  for (const Json& descriptor : descriptors_in(manifest)) kinds.push_back(member(descriptor, "kind"));
  for (const Json& kind : kinds) {
    // Another module's kind may let a contribution see or steer calls.
    if (!has(host_kinds, kind) && !has(member(granted, "kinds"), kind) &&
        !has(member(missing, "kinds"), kind))
      missing["kinds"].push_back(kind);
    if (kind == "hook" && !is_true(granted, "hooks")) missing["hooks"] = true;
  }
  const auto is_http = [](const Json& it) {
    return it.is_string() && split_requirement(it.get_ref<const std::string&>()).first == "http";
  };
  const Json& network = member(granted, "network");
  if (std::ranges::any_of(items_of(member(manifest, "requires")), is_http) &&
      (network.empty() || network == false) && member(granted, "secrets").empty())
    missing["network"] = Json::array({"HOST"});
  return missing;
}

/// It names all that is missing, so that one edit mends it.
inline Error lack_of(const Json& missing) {
  std::vector<std::string> needs;
  for (const Json& kind : member(missing, "kinds"))
    needs.push_back(concat("its contribution of the kind ", dump(kind), " needs a permission"));
  if (missing.contains("hooks")) needs.emplace_back("its hook needs a permission");
  if (missing.contains("network")) needs.emplace_back("it requires http, but may reach no host");
  return {Code::forbidden, concat(missing.contains("kinds") ? "it is confined, so " : "", join(needs, "; ")),
          concat(R"(Add "permissions": )", dump(missing), " to its manifest.")};
}

inline Result<> check_kinds(const Json& manifest) {
  const Json missing = missing_permissions(manifest);
  return missing.contains("kinds") ? fail(lack_of(missing)) : Result<>();
}

/// What holds wherever it runs: its paths, its hooks, and the code behind its handlers.
inline Result<> check_handlers(const Json& manifest) {
  TENON_CHECK(check_permitted_paths(manifest));
  if (manifest.count("library") + manifest.count("script") + manifest.count("commands") > 1) {
    return fail(Code::validation, R"(it has more than one of "library", "script" and "commands")",
                "Make a module of each.");
  }
  for (const Json& command : items_of(member(manifest, "commands"))) TENON_CHECK(check_command_line(command));
  const auto& described = items_of(member(member(manifest, "code"), "contributions"));
  if (!manifest.contains("library") && !manifest.contains("script") &&
      std::ranges::any_of(described, [](const Json& it) { return is_true(it, "handler"); }))
    return fail(Code::validation, "it has handlers but no library", "Rebuild the module.");
  const Json missing = missing_permissions(manifest);
  return missing.contains("hooks") ? fail(lack_of(missing)) : Result<>();
}

}  // namespace tenon
