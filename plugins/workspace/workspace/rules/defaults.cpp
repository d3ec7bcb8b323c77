#include "rules/defaults.hpp"

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/repository.hpp"

namespace tenon::workspace {
namespace {

/// What agents, editors, shells and git's hook managers read by themselves, and run commands from.
constexpr auto run_by_others = std::to_array<std::string_view>({".agents",
                                                                ".aider.conf.yml",
                                                                ".amazonq",
                                                                ".cargo-husky",
                                                                ".claude",
                                                                ".cline",
                                                                ".clinerules",
                                                                ".codex",
                                                                ".continue",
                                                                ".crush.json",
                                                                ".cursor",
                                                                ".devcontainer",
                                                                ".devcontainer.json",
                                                                ".devin",
                                                                ".dir-locals.el",
                                                                ".direnv",
                                                                ".envrc",
                                                                ".exrc",
                                                                ".factory",
                                                                ".gemini",
                                                                ".githooks",
                                                                ".husky",
                                                                ".huskyrc",
                                                                ".huskyrc.js",
                                                                ".huskyrc.json",
                                                                ".idea",
                                                                ".junie",
                                                                ".kiro",
                                                                ".lefthook",
                                                                ".lefthook-local",
                                                                ".lefthook-local.yml",
                                                                ".lefthook.yaml",
                                                                ".lefthook.yml",
                                                                ".lintstagedrc",
                                                                ".lintstagedrc.json",
                                                                ".mcp.json",
                                                                ".mise.toml",
                                                                ".nvim.lua",
                                                                ".opencode",
                                                                ".overcommit.yml",
                                                                ".pre-commit-config.yaml",
                                                                ".pre-commit-config.yml",
                                                                ".qwen",
                                                                ".roo",
                                                                ".simple-git-hooks.cjs",
                                                                ".simple-git-hooks.js",
                                                                ".simple-git-hooks.json",
                                                                ".vite-hooks",
                                                                ".windsurf",
                                                                ".zed",
                                                                "hk.pkl",
                                                                "lefthook-local.yml",
                                                                "lefthook.json",
                                                                "lefthook.toml",
                                                                "lefthook.yaml",
                                                                "lefthook.yml",
                                                                "mise.toml",
                                                                "opencode.json",
                                                                "opencode.jsonc",
                                                                "prek.toml",
                                                                "tenon.lock"});
constexpr auto run_by_vscode =
    std::to_array<std::string_view>({"launch.json", "mcp.json", "settings.json", "tasks.json"});
constexpr auto like_settings =
    std::to_array<std::string_view>({"Tenon.json", "TENON.json", "TENON.JSON", "tenon.JSON", "tenon.jsonc",
                                     "tenon.json5", ".tenon.json", "brass-agent.json"});
constexpr auto run_by_github = std::to_array<std::string_view>({"hooks"});
constexpr auto run_by_tenon = std::to_array<std::string_view>({"modules"});

void add_rules_for_other_programs(Layout& layout) {
  Ruling ruling{
      Access::read_only, "files that other programs run", "default",
      "The user's other programs run what it says. Tell the user what to change there. They can also add "
      "its path to the setting workspace.allow."};
  ruling.yields = true;
  layout.rules.push_back(Rule::for_any_of(run_by_others, layout.root, "**", ruling));
  layout.rules.push_back(Rule::for_any_of(run_by_vscode, layout.root, "**/.vscode", ruling));
  layout.rules.push_back(Rule::for_any_of(run_by_github, layout.root, "**/.github", ruling));
  layout.rules.emplace_back(layout.root, "**", "*.code-workspace", ruling);
  layout.rules.push_back(Rule::for_any_of(run_by_tenon, layout.root, "**/.tenon", ruling));
}

}  // namespace

void add_default_rules(Layout& layout, const Instance& instance) {
  constexpr const char* settings_hint = "Only the user changes Tenon's settings. Tell them what you need.";
  constexpr const char* program_hint = "The running Tenon loads this. Build into another folder.";
  const auto close = [&](const std::string& path, const char* hint) {
    const std::string real = real_path(path);
    if (lies_in(layout.root, real) ||
        (area_of(layout.areas, path) == nullptr && area_of(layout.areas, real) == nullptr))
      return;
    layout.rules.push_back(Rule::exact(path, {Access::read_only, layout.shown(path), "default", hint}));
  };
  layout.rules.emplace_back(layout.root, "**", ".git", git_ruling(".git", Access::verb_only));
  for (const char* name : {"tenon.json", ".brass-agent.json"}) {
    layout.rules.emplace_back(layout.root, "**", name,
                              Ruling{Access::read_only, name, "default", settings_hint});
  }
  // Tenon refuses to start beside a file that looks like its settings.
  layout.rules.push_back(Rule::for_any_of(like_settings, layout.root, "**",
                                          {Access::read_only, "tenon.json", "default", settings_hint}));
  add_rules_for_other_programs(layout);
  for (const auto& file : instance.settings_files()) close(normal_path("/", file), settings_hint);
  for (const char* which : {"settings", "data", "state", "cache"})
    close(instance.host_folder(which), settings_hint);
  for (const char* part : {"bin/tenon", "lib/tenon", "libexec/tenon", "share/tenon"})
    close(instance.host_folder("prefix") / part, program_hint);
  for (const auto& listed : instance.module_folders()) {
    close(listed, program_hint);
    const std::string folder = real_path(listed);
    const Ruling ruling{Access::read_only, "module.json", "default", program_hint};
    if (folder == parent_of(layout.root) && stamp_of(child_of(layout.root, "module.json")))
      layout.rules.emplace_back(layout.root, "", "*.so", ruling);
    if (!lies_in(layout.root, folder)) continue;
    layout.rules.emplace_back(folder, "*", "module.json", ruling);
    if (folder != layout.root) continue;
    for (const auto& [name, stamp] : entries_of(folder).value_or(Entries())) {
      if (stamp_of(concat(folder, '/', name, "/module.json"))) close(child_of(folder, name), program_hint);
    }
  }
  if (lies_in(layout.home, layout.root)) {
    layout.rules.emplace_back(layout.home, "", ".*",
                              Ruling{Access::hidden, "~/.*", "default",
                                     "Start Tenon in a project's folder, not in the home folder."});
  }
}

}  // namespace tenon::workspace
