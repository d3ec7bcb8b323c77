#include "commands.hpp"

#include "common/prompt_texts.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/skills.hpp"
#include "tenon/support/content.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

/// `arguments` gets all that was typed. The others get a word each, and the last of them the rest.
Result<mcp::Texts> arguments_for(const mcp::Prompt& prompt, std::string_view typed) {
  mcp::Texts given;
  auto rest = typed;
  for (const mcp::Argument& argument : prompt.arguments) {
    const bool takes_all = argument.name == "arguments";
    const auto quote_end =
        rest.starts_with('"') || rest.starts_with('\'') ? rest.find(rest[0], 1) : std::string_view::npos;
    const bool is_last = &argument == &prompt.arguments.back();
    const bool is_quoted =
        !takes_all && quote_end != std::string_view::npos && (!is_last || quote_end + 1 == rest.size());
    const auto word = takes_all   ? typed
                      : is_quoted ? rest.substr(1, quote_end - 1)
                      : is_last   ? rest
                                  : rest.substr(0, rest.find(' '));
    if (!takes_all) rest = trim(rest.substr(word.size() + (is_quoted ? 2 : 0)));
    if (!word.empty()) given[argument.name] = word;
    if (word.empty() && argument.required)
      return fail(Code::validation, concat("that command needs ", argument.name),
                  "Type it after the command's name.");
  }
  return given;
}

Result<std::string> text_of_prompt(const Call& call, const Json& declared, std::string_view typed) {
  TENON_TRY(prompt, decode<mcp::Prompt>(declared));
  TENON_TRY(given, arguments_for(prompt, typed));
  if (prompt.text) return mcp::filled_in(mcp::in_its_place(*prompt.text, declared), prompt, given);
  TENON_TRY(made, call.call<Json>(mcp::prompt_kind, text_of(declared, "name"), given,
                                  {.module = std::string(text_of(declared, "module"))}));
  if (made.is_string()) return made.get<std::string>();
  std::vector<std::string> texts;
  for (const Json& message : made) texts.push_back(block_as_text(member(message, "content")));
  return join(texts, "\n\n");
}

}  // namespace

Result<std::optional<std::string>> expand_command(const Call& call, std::string_view line) {
  const auto word = line.substr(0, line.find_first_of(" \n"));
  if (word.size() < 2 || word.rfind('/') != 0) return std::nullopt;
  const auto name = word.substr(1);
  const auto typed = trim(line.substr(word.size()));
  TENON_TRY(prompts, call.use(host::contributions, {std::string(mcp::prompt_kind), true, std::string(name)}));
  for (const Json& it : prompts) {
    if (text_of(it, "name") == name || concat(text_of(it, "module"), ':', text_of(it, "name")) == name)
      return text_of_prompt(call, it, typed);
  }
  const auto skill = call.use(skills::load, {std::string(name)});
  if (!skill) return std::nullopt;
  return contains(*skill, "$ARGUMENTS") ? replace_all(*skill, "$ARGUMENTS", typed)
                                        : concat(*skill, '\n', typed);
}

std::map<std::string, std::string> known_commands(const Call& call) {
  std::map<std::string, std::string> commands;
  for (const Json& it :
       call.use(host::contributions, {std::string(mcp::prompt_kind)}).value_or(std::vector<Json>()))
    commands.emplace(text_of(it, "name"), text_of(it, "description"));
  for (const skills::Skill& it : call.use(skills::list).value_or(std::vector<skills::Skill>()))
    commands.emplace(it.name, it.description);
  return commands;
}

}  // namespace tenon::runs
