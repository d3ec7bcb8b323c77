// Build output among a list of changes, in short.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::agent {

inline std::optional<BuildOutput> build_output_in(const std::vector<workspace::Changed>& changed) {
  constexpr std::size_t most_places = 5;
  BuildOutput output;
  for (const workspace::Changed& file : changed) {
    if (!file.build_output) continue;
    ++output.files;
    const auto slash = file.path.find('/');
    std::string place = file.path.substr(0, slash == std::string::npos ? slash : slash + 1);
    if (output.places.size() < most_places && !has(output.places, place))
      output.places.push_back(std::move(place));
  }
  return output.files > 0 ? std::optional(std::move(output)) : std::nullopt;
}

/// For an event, which an install of 100,000 files must not swell. Build output comes last in `changed`.
inline void shorten_build_output(std::vector<workspace::Changed>& changed) {
  constexpr std::size_t most_listed = 1000;
  const auto users =
      std::ranges::count_if(changed, [](const workspace::Changed& it) { return !it.build_output; });
  changed.resize(std::min(changed.size(), users + most_listed));
}

}  // namespace tenon::agent
