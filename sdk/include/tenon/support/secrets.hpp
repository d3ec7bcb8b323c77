// Keeps keys out of text that will be stored or shown.
#pragma once

#include "tenon/json.hpp"

namespace tenon {

class SecretMask {
 public:
  /// Local servers take any word as a key, such as "ollama". Hiding those would damage ordinary text.
  static constexpr std::size_t usual_shortest = 12;

  void add(std::string_view secret) {
    std::string escaped;  // As some servers write it in JSON, which an error may quote.
    for (const char letter : secret) escaped += letter == '/' ? "\\/" : std::string(1, letter);
    if (escaped != secret) secrets_.push_back(std::move(escaped));
    secrets_.emplace_back(secret);
  }

  void hide(std::string& text, std::size_t shortest = usual_shortest) const {
    constexpr std::string_view mask = "[hidden]";
    for (const std::string& secret : secrets_) {
      if (secret.empty() || secret.size() < shortest) continue;
      for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size()))
        text.replace(at, secret.size(), mask);
    }
  }

  /// In each of its strings.
  void hide_within(Json& value) const {
    if (value.is_string()) hide(value.get_ref<std::string&>());
    if (secrets_.empty() || !value.is_structured()) return;
    for (Json& inner : value) hide_within(inner);
  }

  /// For text that arrives in pieces: takes from `pending` all that cannot be the start of a secret.
  std::string release(std::string& pending) const {
    hide(pending);
    std::size_t held = 0;
    for (const std::string_view secret : secrets_) {
      if (secret.size() < usual_shortest) continue;
      for (std::size_t size = std::min(secret.size(), pending.size()); size > held; --size) {
        if (pending.ends_with(secret.substr(0, size))) held = size;
      }
    }
    std::string released = pending.substr(0, pending.size() - held);
    pending.erase(0, released.size());
    return released;
  }

 private:
  std::vector<std::string> secrets_;
};

}  // namespace tenon
