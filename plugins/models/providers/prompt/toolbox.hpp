// The tools as an API sees them, and the way back to the registry's names and inputs.
#pragma once

#include <set>

#include "prompt/schemas.hpp"

namespace tenon::providers {

/// `text` in at most `longest` letters, digits, underscores and dashes. It stays unique only if it is
/// `marked` with a hash of `text`, as a shortened one always is.
std::string plain_word(std::string_view text, std::size_t longest, bool marked = false);

class Toolbox {
 public:
  Toolbox() = default;
  /// Gives each tool a name and a schema that the API accepts.
  Toolbox(std::vector<Tool>& tools, Dialect dialect);

  /// History may name tools that are no longer on offer, or never were.
  std::string wire_name(const std::string& name) const;
  bool offers(std::string_view wire_name) const { return registry_names_.contains(wire_name); }

  /// A call of the history, for the API. Its text becomes a JSON object, whatever the model wrote.
  void send(Part& call) const;
  /// A call of the model's, for the registry.
  void receive(Part& call) const;

 private:
  std::map<std::string, std::string, std::less<>> wire_names_;
  std::map<std::string, std::string, std::less<>> registry_names_;
  std::set<std::string, std::less<>> wrapped_;
};

}  // namespace tenon::providers
