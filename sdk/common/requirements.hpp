// What a manifest requires, as the host and the installer both read it.
#pragma once

#include <map>

#include "tenon/support/text.hpp"

namespace tenon {

/// The name and the range in `db@^1.4`. The range is empty for any version.
inline std::pair<std::string_view, std::string_view> split_requirement(std::string_view text) {
  const auto at = text.find('@');
  return {trim(text.substr(0, at)), at == std::string_view::npos ? "" : trim(text.substr(at + 1))};
}

using ModuleNames = std::vector<std::string_view>;

/// For each installed module, the names that it requires.
using RequirementGraph = std::map<std::string_view, ModuleNames>;

/// `starts` and each installed module that they need, directly or not, with a shortest way to it from one of
/// them.
inline std::map<std::string_view, ModuleNames> follow_requirements(const ModuleNames& starts,
                                                                   const RequirementGraph& graph) {
  std::map<std::string_view, ModuleNames> reached;
  std::vector<ModuleNames> ways;
  for (const auto start : starts) ways.emplace_back(1, start);
  for (std::size_t i = 0; i < ways.size(); ++i) {
    const auto name = ways[i].back();
    if (!graph.contains(name) || reached.contains(name)) continue;
    const ModuleNames& way = reached[name] = std::move(ways[i]);
    for (const auto needed : graph.at(name)) ways.emplace_back(way).push_back(needed);
  }
  return reached;
}

}  // namespace tenon
