// Keeps the providers' keys out of the journal and the prompt, when a tool comes upon one.
#pragma once

#include <unistd.h>

#include <set>

#include "tenon/tenon.hpp"

namespace tenon::agent {

/// Hides the value of each variable that a provider's `apiKeyEnv` names, or whose name ends in API_KEY.
inline void hide_keys(const Instance& instance, std::string& text) {
  // Local servers take any word as a key, and such words are in ordinary text.
  constexpr std::size_t shortest = 12;
  constexpr std::string_view mask = "[hidden]";
  std::set<std::string, std::less<>> named;
  for (const Json& provider : instance.setting("providers")) named.emplace(text_of(provider, "apiKeyEnv"));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    const auto name = variable.substr(0, variable.find('='));
    if (name.size() == variable.size() || (!name.ends_with("API_KEY") && !named.contains(name))) continue;
    const auto key = trim(variable.substr(name.size() + 1));
    if (key.size() < shortest) continue;
    for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at + mask.size()))
      text.replace(at, key.size(), mask);
  }
}

}  // namespace tenon::agent
