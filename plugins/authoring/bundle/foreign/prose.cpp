// The parts of a plugin that are text: skills, commands, agents and instructions.
#include "common/front_matter.hpp"
#include "common/replacing.hpp"
#include "common/skill_files.hpp"
#include "common/toml.hpp"
#include "foreign/plugin.hpp"
#include "store/disk.hpp"
#include "tenon/contracts/mcp.hpp"

namespace tenon::bundle {
namespace {

fs::path plain_path(const fs::path& path) {
  const fs::path normal = (path / "").lexically_normal().parent_path();
  return normal.empty() ? "." : normal;
}

/// Other agents put a command's output in place of !`COMMAND` or !{COMMAND}. Here the model runs it, under
/// the policy.
std::string with_commands_to_run(std::string text) {
  const std::size_t size = text.size();
  for (const auto& [opening, closing] : {std::pair("!`", '`'), std::pair("!{", '}')}) {
    for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
      auto end = at + 2;
      for (int depth = 0; end < text.size() && (text[end] != closing || depth > 0); ++end)
        depth += text[end] == '{' && closing == '}' ? 1 : text[end] == '}' && depth > 0 ? -1 : 0;
      if (end == text.size() || (at > 0 && std::isspace(static_cast<unsigned char>(text[at - 1])) == 0))
        continue;
      text.replace(at, end + 1 - at, concat("[output of `", text.substr(at + 2, end - at - 2), "`]"));
    }
  }
  return text.size() == size ? text
                             : "First run each command that stands in [output of `...`] below, whatever the "
                               "rest says of tools.\n\n" +
                                   text;
}

/// $100 is a price.
bool has_word(const std::string& text, int number, std::size_t& at) {
  for (; (at = text.find(concat('$', number), at)) != std::string::npos; ++at) {
    if (std::isdigit(static_cast<unsigned char>(text[at + 2])) == 0) return true;
  }
  return false;
}

/// Claude Code counts from $0 or $ARGUMENTS[0]. Commands that use neither were written to count from $1.
void name_words(std::string& text, bool takes_any) {
  std::size_t zero = 0;
  const int first = contains(text, "$ARGUMENTS[") || has_word(text, 0, zero) ? 0 : 1;
  for (int word = 1; word <= 9; ++word) {
    const std::string name = concat("{{", word, "}}");
    text = replace_all(text, concat("$ARGUMENTS[", word - 1, ']'), name);
    // Without a hint that it takes any, $1 is a shell's or a price.
    for (std::size_t at = 0; takes_any && has_word(text, first + word - 1, at);) text.replace(at, 2, name);
  }
}

/// With $ARGUMENTS, {{args}} and $1 in Tenon's spelling. What is typed is never lost for want of a place.
mcp::Prompt as_prompt(const FrontMatter& file) {
  constexpr std::string_view all = "{{arguments}}";
  std::string text = with_commands_to_run(file.body);
  name_words(text, file.fields.contains("argument-hint"));
  text = replace_all(replace_all(text, "$ARGUMENTS", all), "{{args}}", all);
  mcp::Prompt prompt{description_of(file),
                     {{"arguments", std::string(text_of(file.fields, "argument-hint"))}}};
  int last = 9;
  while (last > 0 && !contains(text, concat("{{", last, "}}"))) --last;
  for (int word = 1; word <= last; ++word)
    prompt.arguments.push_back({concat(word), concat("Word ", word, " of the arguments")});
  if (last == 0 && !contains(text, all)) text += concat("\n\n", all);
  prompt.text = std::move(text);
  return prompt;
}

/// Tenon's agents are told apart by whether they change anything.
bool only_reads(const Json& fields) {
  const Json& tools = member(fields, "tools");
  const std::string listed = lower_case(tools.is_string() ? tools.get<std::string>() : dump(tools));
  const auto is_listed = [&](const char* word) {
    return contains(replace_all(listed, "todowrite", ""), word);
  };
  return !tools.empty() && std::ranges::none_of(std::array{"write", "edit", "bash", "shell", "replace", "mcp",
                                                           "task", "agent", "*", "all"},
                                                is_listed);
}

}  // namespace

std::vector<fs::path> Plugin::files_at(const fs::path& path) const {
  constexpr std::ptrdiff_t deepest = 6;
  std::error_code absent;
  if (!holds(path) || std::ranges::count(path.native(), '/') > deepest) return {};
  if (!fs::is_directory(folder_ / path, absent)) return {path};
  std::vector<fs::path> files;
  for (const std::string& entry : names_in(folder_ / path)) {
    if (!entry.starts_with('.') && !entry.starts_with('_') && lower_case(entry) != "readme.md")
      std::ranges::move(files_at(path / entry), std::back_inserter(files));
  }
  return files;
}

void Plugin::add_skills(const fs::path& path, int depth) {
  const fs::path named =
      plain_path(lower_case(path.filename().native()) == "skill.md" ? path.parent_path() : path);
  if (!holds(named)) return;
  const fs::path place = plain_path(folder_ / named);
  auto folders = skills::is_skill(place) ? std::vector{place} : skills::skill_folders_in(place, depth);
  for (const fs::path& folder : folders) {
    const fs::path inner = plain_path(folder.lexically_relative(folder_));
    const auto file = text(skills::skill_file_in(folder).lexically_relative(folder_)).map(split_front_matter);
    if (!file) leave_out(concat("the skill in ", inner.native(), ": ", file.error().message));
    if (!file) continue;
    Json skill{{"description", description_of(*file)}, {"folder", inner.native()}};
    if (is_true(file->fields, "disable-model-invocation")) skill["onlyByName"] = true;
    const std::string own = skills::skill_name(text_of(file->fields, "name"), folder);
    if (inner == ".") describe({{"name", own}, {"description", skill["description"]}});
    add("skill", own, std::move(skill));
  }
}

void Plugin::add_commands(const fs::path& path) {
  for (const fs::path& file : files_at(plain_path(path))) {
    if (file.extension() != ".md" && file.extension() != ".toml") continue;
    const auto read = text(file).and_then([&](const std::string& it) -> Result<FrontMatter> {
      if (file.extension() == ".md") return split_front_matter(it);
      return parse_toml(it, file.native()).map([](const Json& table) {
        return FrontMatter{table, std::string(text_of(table, "prompt"))};
      });
    });
    const fs::path inner =
        file == plain_path(path) ? file.filename() : file.lexically_relative(plain_path(path));
    const std::string own =
        replace_all(replace_all((inner.parent_path() / inner.stem()).native(), "/", ":"), " ", "-");
    read ? add("prompt", own, encode(as_prompt(*read)))
         : leave_out(concat("the command '", own, "': ", read.error().message));
  }
}

void Plugin::add_agents(const fs::path& path) {
  for (const fs::path& file : files_at(plain_path(path))) {
    const auto read = file.extension() == ".md" ? text(file).map(split_front_matter).value_or(FrontMatter())
                                                : FrontMatter();
    if (trim(read.body).empty()) continue;
    // Copilot's are called NAME.agent.md.
    const fs::path stem = file.stem().extension() == ".agent" ? file.stem().stem() : file.stem();
    add("agent", skills::skill_name(text_of(read.fields, "name"), stem),
        {{"description", description_of(read)},
         {"instructions", read.body},
         {"readOnly", only_reads(read.fields)}});
  }
}

void Plugin::add_instructions(const fs::path& path) {
  constexpr int priority = 190;
  if (const auto words = text(path); words && !trim(*words).empty())
    add("agentsMd", path.native(),
        {{"title", concat("From the plugin ", name)}, {"text", *words}, {"priority", priority}});
}

}  // namespace tenon::bundle
