// How a skill lies on the disk.
#pragma once

#include <filesystem>

#include "tenon/support/text.hpp"

namespace tenon::skills {

/// It need not exist.
inline std::filesystem::path skill_file_in(const std::filesystem::path& folder) {
  std::error_code absent;
  for (const char* name : {"SKILL.md", "skill.md", "Skill.md", "SKILL.MD"}) {
    if (std::filesystem::is_regular_file(folder / name, absent)) return folder / name;
  }
  return folder / "SKILL.md";
}

inline bool is_skill(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::filesystem::is_regular_file(skill_file_in(folder), absent);
}

/// In order. People sort their skills into subfolders, so it looks `depth` folders down.
inline std::vector<std::filesystem::path> skill_folders_in(const std::filesystem::path& folder,
                                                           int depth = 3) {
  constexpr std::size_t most_entries = 2000;
  std::vector<std::filesystem::path> inner;
  std::error_code fault;
  for (std::filesystem::directory_iterator it(folder, fault), end;
       !fault && it != end && inner.size() < most_entries; it.increment(fault))
    inner.push_back(*it);
  std::ranges::sort(inner);
  std::vector<std::filesystem::path> found;
  for (const auto& place : inner) {
    if (place.filename() == "node_modules" || place.filename() == ".git") continue;
    if (is_skill(place)) {
      found.push_back(place);
    } else if (depth > 1 && !std::filesystem::is_symlink(place, fault)) {
      std::ranges::move(skill_folders_in(place, depth - 1), std::back_inserter(found));
    }
  }
  return found;
}

/// Lower-case letters, digits and single hyphens, at most 64.
inline std::string as_slug(std::string_view words) {
  std::string name;
  for (const unsigned char letter : lower_case(words)) {
    const bool is_plain = letter < 0x80 && std::isalnum(letter) != 0;
    if (is_plain || (!name.empty() && name.back() != '-')) name += is_plain ? static_cast<char>(letter) : '-';
  }
  return std::string(trim(std::string_view(name).substr(0, 64), "-"));
}

/// What its front matter says, or else its folder's.
inline std::string skill_name(std::string_view given, const std::filesystem::path& folder) {
  for (const std::string& name : {as_slug(given), as_slug(folder.filename().native())}) {
    if (!name.empty()) return name;
  }
  return folder.filename();
}

}  // namespace tenon::skills
