// Gives an agent a subfolder's own instructions once it works there.
#include <set>

#include "common/instruction_files.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/tenon.hpp"

namespace tenon::instructions {
namespace {

/// What a call's input names: its paths, and the words of a command or of a patch's headings that may be
/// such.
std::vector<std::string> paths_in(const Json& input) {
  constexpr std::size_t most = 200;
  std::vector<std::string> paths;
  for (const char* key : {"path", "from", "to", "cwd", "folder"}) paths.emplace_back(text_of(input, key));
  auto lines = split(text_of(input, "patch"), '\n');
  std::erase_if(lines,
                [](std::string_view it) { return !it.starts_with("*** ") && !it.starts_with("+++ "); });
  std::ranges::copy(split(text_of(input, "command"), '\n'), std::back_inserter(lines));
  for (const auto line : lines) {
    for (const auto word : split(line, ' ')) {
      if (paths.size() < most)
        paths.emplace_back(
            trim(word.substr(line.starts_with("+++ b/") && word.starts_with("b/") ? 2 : 0), "\"';()&|<>\r"));
    }
  }
  std::erase(paths, "");
  return paths;
}

/// Outermost first, without those that the prompt has, and without dependencies.
std::set<fs::path> folders_above(const std::vector<std::string>& paths, const Instance& instance) {
  std::set<fs::path> folders;
  const fs::path root = instance.root();
  const std::string start = instance.start_folder();
  for (const std::string& path : paths) {
    fs::path folder = root;
    for (const fs::path& step : (root / path).lexically_normal().lexically_relative(root)) {
      std::error_code absent;
      folder /= step;
      if (step.empty() ||
          has(std::array{".", "..", "node_modules", "vendor", "site-packages", ".git", ".claude"},
              step.native()) ||
          !fs::is_directory(folder, absent))
        break;
      if (!lies_in(start, folder.native())) folders.insert(folder);
    }
  }
  return folders;
}

Result<std::vector<model::Part>> add_instructions(const agent::FinishedCall& finished, Call& call) {
  const fs::path root = call.instance().root();
  const auto check = [&](const fs::path& file) -> Result<> {
    TENON_TRY(rule, call.use(workspace::decide, {file}));
    return rule.allowed ? Result<>() : fail(rule.refusal());
  };
  Reader reader(root, check, [&](const std::string& fault) { call.log_warning(fault); });
  std::vector<model::Part> parts;
  for (const fs::path& folder : folders_above(paths_in(finished.input), call.instance())) {
    constexpr std::size_t most_bytes = 32 << 10;
    const auto file = file_in(folder);
    const std::string text = file ? reader.read(*file) : "";
    if (trim(text).empty()) continue;
    parts.push_back(
        {.text = concat("Instructions for the work in ", folder.lexically_relative(root).native(), "/, from ",
                        file->lexically_relative(root).native(), ":\n\n", utf8_prefix(text, most_bytes),
                        text.size() > most_bytes ? "\n[Read that file for the rest.]" : "")});
  }
  return parts;
}

Result<std::vector<doctor::Finding>> examine(const Nothing& /*input*/, Call& call) {
  const auto file = file_in(call.instance().root());
  std::vector<doctor::Finding> findings;
  if (file) findings.push_back({doctor::Health::ok, concat("read the instructions in ", file->native())});
  const std::string text = file ? read_text(*file).value_or("") : "";
  for (const char* name : {"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".claude/rules",
                           ".claude/commands", ".claude/agents", ".cursor/rules"}) {
    const auto other = call.instance().root() / name;
    std::error_code absent;
    if (!fs::exists(other, absent) || fs::equivalent(file.value_or(""), other, absent) ||
        has(imports_in(text), name))
      continue;
    const bool is_plugins = has(std::array{"commands", "agents"}, other.filename().native());
    findings.push_back(
        {doctor::Health::ok, concat("left out ", other.native(),
                                    is_plugins ? ": `tenon bundle install .claude` makes a plugin of it"
                                               : ": import what you need of it with @FILE")});
  }
  return findings;
}

}  // namespace
}  // namespace tenon::instructions

TENON_MODULE(module) {
  module
      .contribute(std::string(tenon::agent::call_note_kind), "instructions",
                  tenon::instructions::add_instructions)
      .set("once", true);
  module.contribute("doctorCheck", "instructions", tenon::instructions::examine);
}
