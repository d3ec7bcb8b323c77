// The tools of one run. Of a large catalog the model is shown a few, and finds the others with a search.
#pragma once

#include <set>

#include "common/tool_search.hpp"
#include "settings.hpp"

namespace tenon::agent {

/// The tools that the loop serves itself.
enum class OwnTool : std::uint8_t { none, search, delegate, handoff };

struct KnownTool {
  model::Tool offered;
  bool read_only = false;
  bool idempotent = false;
  bool untrusted = false;
  /// Its changes go into the run's draft.
  bool drafts = false;
  OwnTool own = OwnTool::none;
  /// It changes files through the workspace, and nothing else.
  bool undoable = false;
  /// Its text for people says all that a model needs.
  bool renders = false;
};

class Toolbox {
 public:
  Toolbox() = default;
  /// `descriptors` are the tools that the agent's audience and lane may use.
  Toolbox(std::vector<Json> descriptors, std::vector<KnownTool> own, Mode mode, const Settings& settings);

  /// Takes up those that are new. What is offered stays as it is.
  void learn(std::vector<Json> descriptors);
  bool searches() const { return tools_.contains(tool_search::search_name); }

  /// It also knows what other agents call a tool. The error is for the model.
  Result<const KnownTool*> find(std::string_view name) const;
  /// It is the same for the whole run, so that a provider's cache of the prompt holds.
  const std::vector<model::Tool>& offered() const { return offered_; }
  std::string search(std::string_view query) const { return tool_search::answer(catalog_, query); }
  const Json& schema_of(const KnownTool& tool) const;

 private:
  /// Gives whether the model may use it.
  bool add(Json& descriptor);
  void offer(std::vector<std::string> core, std::size_t most);

  Mode mode_{};
  std::map<std::string, KnownTool, std::less<>> tools_;
  std::vector<tool_search::Tool> catalog_;
  std::vector<model::Tool> offered_;
  std::set<std::string, std::less<>> withheld_;
};

}  // namespace tenon::agent
