// The values that a host keeps out of results, events and its log.
#pragma once

#include <atomic>
#include <set>
#include <shared_mutex>

#include "tenon/support/secrets.hpp"

namespace tenon {

/// Safe to use from any thread.
class KnownSecrets {
 public:
  /// Hiding a shorter one would damage ordinary text.
  static constexpr std::size_t shortest = 8;

  void add(const std::string& value) {
    const std::scoped_lock lock(mutex_);
    if (!values_.insert(value).second || value.size() < shortest) return;
    mask_.add(value);
    if (const std::string quoted = dump(value); quoted.size() != value.size() + 2)
      mask_.add(quoted.substr(1, quoted.size() - 2));
    any_ = true;
  }

  /// Adds the settings that their schema marks with "x-secret".
  void add_marked(const Json& value, const Json& schema, bool marked = false) {
    marked = marked || is_true(schema, "x-secret");
    if (marked && value.is_string()) add(value);
    if (!value.is_structured()) return;
    for (const auto& [key, item] : value.items()) {
      const Json& listed =
          value.is_array() ? member(schema, "items") : member(member(schema, "properties"), key);
      add_marked(item, listed.is_null() ? member(schema, "additionalProperties") : listed, marked);
    }
  }

  bool any() const { return any_; }

  /// Whether one of its strings is a secret, however short.
  bool is_within(const Json& value) const {
    if (value.is_structured())
      return std::ranges::any_of(value, [&](const Json& it) { return is_within(it); });
    const std::shared_lock lock(mutex_);
    return value.is_string() && values_.contains(value);
  }

  std::string hidden_in(std::string_view given) const {
    std::string text(given);
    const std::shared_lock lock(mutex_);
    mask_.hide(text, shortest);
    return text;
  }

  /// Only its strings change, so it stays JSON.
  std::string hidden_in_json(std::string_view given) const {
    auto value = parse_json(given, "", {.duplicate_keys = true});
    return value && hide_within(*value) ? dump(*value) : std::string(given);
  }

 private:
  bool hide_within(Json& value) const {
    if (value.is_string()) {
      auto& text = value.get_ref<std::string&>();
      std::string hidden = hidden_in(text);
      return std::exchange(text, hidden) != hidden;
    }
    if (!value.is_structured()) return false;
    bool changed = false;
    for (Json& inner : value) changed |= hide_within(inner);
    return changed;
  }

  mutable std::shared_mutex mutex_;
  std::set<std::string> values_;
  SecretMask mask_;
  std::atomic<bool> any_ = false;
};

}  // namespace tenon
