// The tools of one run. Of a large catalog the model gets a few, and finds the others with a search.
#pragma once

#include <set>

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
};

class Toolbox {
 public:
  static constexpr std::string_view search_name = "search_tools";

  Toolbox() = default;
  /// `descriptors` are the tools that the agent's audience and lane may use.
  Toolbox(const std::vector<Json>& descriptors, std::vector<KnownTool> own, Mode mode,
          const Settings& settings);

  /// The error is for the model.
  Result<const KnownTool*> find(const std::string& name) const;
  std::vector<model::Tool> offer(const std::set<std::string>& loaded) const;

  /// The best matches, best first.
  std::vector<const KnownTool*> search(std::string_view query) const;

 private:
  std::vector<KnownTool> tools_;
  std::set<std::string> withheld_;
  std::set<std::string> core_;
  bool searches_ = false;
};

}  // namespace tenon::agent
