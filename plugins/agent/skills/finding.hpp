// Where skills are, and which of their files may be read.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/skills.hpp"

namespace tenon::skills {

namespace fs = std::filesystem;

inline constexpr const char* skill_file = "SKILL.md";

struct LeftOut {
  std::string name;
  std::string cause;
};

struct Found {
  /// The project's, the user's, and then the modules'. A name that is taken gets its origin before it.
  std::vector<Skill> skills;
  std::vector<LeftOut> left_out;
};

Result<Found> find_skills(const Call& call);
Result<Skill> skill_named(const Call& call, std::string_view name);

/// `file` is from the skill's folder. It must stay within its top, and in the project it passes the path
/// rules.
Result<std::string> read_skill_file(const Call& call, const Skill& skill, const fs::path& file);

/// From its folder, in order, without hidden files and dependencies.
std::vector<std::string> files_of(const Skill& skill);

}  // namespace tenon::skills
