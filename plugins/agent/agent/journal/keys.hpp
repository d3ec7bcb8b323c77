// The providers' keys, which a file, a command or the user's own words may hold.
#pragma once

#include "tenon/support/process.hpp"
#include "tenon/support/secrets.hpp"
#include "tenon/tenon.hpp"

namespace tenon::agent {

/// The value of each variable that a provider's `apiKeyEnv` names, or whose name ends in API_KEY.
inline SecretMask find_keys(const Instance& instance) {
  std::vector<std::string_view> named;
  for (const Json& provider : instance.setting("providers")) named.push_back(text_of(provider, "apiKeyEnv"));
  SecretMask keys;
  for (const std::string_view variable : current_environment()) {
    const auto name = variable.substr(0, variable.find('='));
    if (name.size() < variable.size() && (name.ends_with("API_KEY") || has(named, name)))
      keys.add(trim(variable.substr(name.size() + 1)));
  }
  return keys;
}

inline std::string without_keys(const Call& call, std::string text) {
  call.state<SecretMask>().hide(text);
  return text;
}

}  // namespace tenon::agent
