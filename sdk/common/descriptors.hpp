// The contributions that a module.json lists, in whichever of its forms. It may be a broken one.
#pragma once

#include <vector>

#include "tenon/json.hpp"

namespace tenon {

/// The items of an array; nothing for any other value.
inline const Json::array_t& items_of(const Json& value) {
  static const Json::array_t none;
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

/// Whether its handlers are in other programs, and not in a library.
inline bool runs_programs(const Json& manifest) {
  return manifest.contains("script") || manifest.contains("commands");
}

/// Whether only running its script can tell what it offers.
inline bool awaits_description(const Json& manifest) {
  return manifest.contains("script") && !manifest.contains("code");
}

/// The members of an item of "commands" that say how its program runs.
inline constexpr std::array command_keys{"command", "stdin", "stdout", "toolName"};

inline std::string tool_name_of_command(const Json& command) {
  std::string name(text_of(command, "name"));
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return std::string(text_of(command, "toolName", name));
}

/// Each command is a verb and a tool.
inline void add_commands(std::vector<Json>& descriptors, const Json& manifest) {
  for (const Json& command : items_of(member(manifest, "commands"))) {
    if (!command.is_object()) continue;
    Json both = command;
    for (const char* key : command_keys) both.erase(key);
    both["handler"] = true;
    both.emplace("inputSchema", Json{{"type", "object"}, {"additionalProperties", false}});
    Json& verb = descriptors.emplace_back(both);
    verb.update({{"kind", "verb"}, {"twin", tool_name_of_command(command)}});
    verb.emplace("audience", "all");
    for (const char* key : {"audience", "positionals", "shortFlags", "columns"}) both.erase(key);
    both.update({{"kind", "tool"}, {"name", verb["twin"]}, {"twin", text_of(command, "name")}});
    descriptors.push_back(std::move(both));
  }
}

/// Its code's, then those of its own data.
inline std::vector<Json> descriptors_in(const Json& manifest) {
  std::vector<Json> descriptors = items_of(member(member(manifest, "code"), "contributions"));
  const auto add_agent_data = [&](const char* key, const char* kind, const char* naming) {
    for (Json descriptor : items_of(member(member(manifest, "agent"), key))) {
      if (!descriptor.is_object()) continue;
      descriptor["name"] = std::string(text_of(descriptor, naming));
      descriptor["kind"] = kind;
      descriptors.push_back(std::move(descriptor));
    }
  };
  add_agent_data("agentsMd", "agentsMd", "title");
  add_agent_data("roHints", "roHint", "path");
  for (const Json& descriptor : items_of(member(manifest, "contributions")))
    descriptors.push_back(descriptor);
  add_commands(descriptors, manifest);
  return descriptors;
}

}  // namespace tenon
