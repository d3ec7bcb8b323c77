// Skills, as agentskills.io specifies them: folders with a SKILL.md. To bring one, a module requires nothing.
#pragma once

#include "tenon/link.hpp"

namespace tenon::skills {

/// Plain data: {"name", "description", "folder"}. The folder is within the module's own, by default
/// skills/NAME. With "onlyByName": true it is not in the prompt.
inline constexpr std::string_view skill_kind = "skill";

struct Skill {
  std::string name;
  std::string description;
  std::string origin;
  std::string folder;
  std::string top;
  bool only_by_name = false;
  static constexpr auto fields = tenon::fields(
      field("name", &Skill::name), field("description", &Skill::description),
      field("origin", &Skill::origin, "project, user, or its module's name"), field("folder", &Skill::folder),
      field("top", &Skill::top, "The folder that its files may refer to: its own, or its module's"),
      field("onlyByName", &Skill::only_by_name));
};

inline constexpr Service<Nothing, std::vector<Skill>> list{
    "tenon-skills.list", "The project's, the user's and the modules' skills"};

/// Its module is off where there are no skills.
inline constexpr Service<Nothing, std::vector<std::string>> folders{
    "tenon-skill-tool.folders", "What a shell must see of the skills outside the project"};

struct Wanted {
  std::string name;
  std::optional<std::string> file;
  static constexpr auto fields = tenon::fields(
      field("name", &Wanted::name, "The skill").positional(),
      field("file", &Wanted::file, "One of its other files, such as references/api.md").positional());
};

/// Its instructions, or one of its files, as a model gets them.
inline constexpr Service<Wanted, std::string> load{"tenon-skills.load", "Gives a skill's instructions"};

/// For MCP's extension for skills.
struct Address {
  std::string uri;
  static constexpr auto fields = tenon::fields(field("uri", &Address::uri, "skill://NAME/PATH").defaulted());
};
inline constexpr Service<Address, std::vector<Json>> entries{
    "tenon-skills.entries", "Each skill's files, or one's, with their digests"};
/// Its bytes are the file.
inline constexpr Service<Address, void> read_file{"tenon-skills.readFile", "Gives a skill's file as it is"};

}  // namespace tenon::skills
