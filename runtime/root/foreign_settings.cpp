#include "root/foreign_settings.hpp"

#include <set>

#include "common/claude_tools.hpp"
#include "common/loose_json.hpp"
#include "common/mcp_spellings.hpp"
#include "common/toml.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

constexpr std::array foreign_files{".mcp.json",
                                   ".vscode/mcp.json",
                                   ".cursor/mcp.json",
                                   ".gemini/settings.json",
                                   ".codex/config.toml",
                                   "opencode.json",
                                   ".claude/settings.json",
                                   ".claude/settings.local.json",
                                   "~/.claude/settings.json"};

/// In Claude Code, //PATH is absolute, and /PATH starts at the project.
std::string as_path_pattern(std::string_view path) {
  if (path.starts_with("//")) return std::string(path.substr(1));
  return concat(path.starts_with('/') ? "." : "", path);
}

/// In Claude Code a `*` also stands for spaces, so it may reach over words. One within a word becomes
/// `inner`.
std::string with_gaps(std::string_view pattern, std::string_view inner) {
  std::vector<std::string> words;
  for (const std::string_view word : split(pattern, ' ')) {
    const auto core = trim(word, "*");
    const bool opens = word.starts_with('*');
    const bool closes = word.ends_with('*');
    if (opens && core.empty() && words.empty()) words.emplace_back("*");
    if (opens && !words.empty()) words.emplace_back("**");
    if (core.empty()) continue;
    words.push_back(concat(opens ? "*" : "", join(split(core, '*'), inner), closes ? "*" : ""));
    if (closes) words.emplace_back("**");
  }
  if (!words.empty() && words.back() == "**") words.back() = "*";
  return join(words, " ");
}

/// Together they catch all that Claude Code's pattern does.
std::set<std::string> as_shell_rules(std::string pattern) {
  if (pattern.ends_with(":*")) pattern[pattern.size() - 2] = ' ';
  std::set<std::string> rules;
  for (const std::string_view inner : {"*", "* ** *"}) {
    rules.insert(with_gaps(pattern, inner));
    if (pattern.starts_with('*')) rules.insert(with_gaps("* " + pattern, inner));
  }
  return rules;
}

/// `rule` is TOOL, or TOOL(WHAT). It gives whether Tenon has such a rule.
bool add_denial(Json& values, std::string_view rule) {
  const auto open = rule.find('(');
  const auto tool = trim(rule.substr(0, open));
  auto what = open != std::string_view::npos && rule.ends_with(')')
                  ? trim(rule.substr(open + 1, rule.size() - open - 2))
                  : "";
  const auto add = [&](const char* pointer, std::string_view entry) {
    values[Json::json_pointer(pointer)].push_back(entry);
    return true;
  };
  if (what.empty() || what == "*" || what == ":*") {
    const bool is_whole_server = tool.starts_with("mcp__") && !contains(tool.substr(5), "__");
    if (tool.starts_with("mcp__"))
      return add("/permissions/tools/deny", concat(tool, is_whole_server ? "__*" : ""));
    const auto own = claude::tools_named(tool);
    for (const auto name : own) add("/permissions/tools/deny", name);
    return !own.empty();
  }
  if (has(std::array{"Read", "Edit", "Write", "MultiEdit"}, tool) && !what.starts_with('!'))
    return add(tool == "Read" ? "/workspace/hidden" : "/workspace/readOnly", as_path_pattern(what));
  // Tenon's rules are on single commands.
  if (tool == "Bash" && what.find_first_of("|&;<>`()\"'$\\\n") == std::string_view::npos) {
    for (const std::string& each : as_shell_rules(std::string(what))) add("/permissions/shell/deny", each);
    return true;
  }
  if (tool != "WebFetch" || !what.starts_with("domain:")) return false;
  const std::string host = lower_case(what.substr(7));
  const auto name = std::string_view(host).substr(host.starts_with("*.") ? 2 : 0);
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string_view::npos &&
         add("/permissions/network/deny", host);
}

void take_claude_settings(ForeignSettings& found, const Json& document) {
  for (const Json& rule : member(member(document, "permissions"), "deny")) {
    if (!rule.is_string() || !add_denial(found.values, trim(rule.get_ref<const std::string&>())))
      found.left_out.push_back(concat("the rule ", dump(rule), ", for which Tenon has none"));
  }
  if (!member(member(document, "permissions"), "allow").empty())
    found.left_out.emplace_back("permissions.allow, since another agent's file only tightens");
  if (!member(member(document, "permissions"), "ask").empty()) found.left_out.emplace_back("permissions.ask");
  if (document.contains("hooks"))
    found.left_out.emplace_back("hooks, which Tenon runs only from an installed plugin");
}

void take_servers(ForeignSettings& found, const Json& document, std::vector<std::string>& taken) {
  const Json servers = mcp::servers_in(document, found.file.native().ends_with("mcp.json"));
  for (const auto& [name, given] : servers.items()) {
    Json entry = mcp::in_tenons_words(given);
    if (mcp::starts_tenon(entry)) continue;
    if (has(taken, name) || entry.contains("command") == entry.contains("url")) {
      found.left_out.push_back(concat(
          "the server ", dump(name),
          has(taken, name) ? ", since another has that name" : ", which needs either a command or a URL"));
      continue;
    }
    taken.push_back(name);
    entry["foreign"] = true;
    if (given.contains("envFile")) found.left_out.push_back(concat("the envFile of the server ", dump(name)));
    if (entry.contains("command")) entry["permissions"]["read"] = Json::array({"."});
    found.values["mcpServers"][name] = std::move(entry);
  }
}

}  // namespace

std::vector<ForeignSettings> read_foreign_settings(const std::filesystem::path& root,
                                                   const std::filesystem::path& home,
                                                   std::vector<std::string> taken) {
  constexpr std::size_t most_bytes = 1 << 20;
  std::vector<ForeignSettings> all;
  for (const std::string_view name : foreign_files) {
    const auto file = name.starts_with('~') ? home / name.substr(2) : root / name;
    if (name.starts_with('~') && home == root) continue;
    if (::access(file.c_str(), F_OK) != 0) continue;
    const auto text = read_text(file, most_bytes);
    ForeignSettings& found = all.emplace_back(ForeignSettings{file, text.value_or("")});
    const auto document = text.and_then([&](const std::string& it) {
      if (trim(it).empty()) return Result<Json>(Json::object());
      return name.ends_with(".toml") ? parse_toml(it, name) : parse_loose_json(it, name);
    });
    if (!document) {
      found.left_out.push_back(concat("all of it: ", document.error().message));
      found.is_broken = true;
    } else if (contains(name, ".claude/")) {
      take_claude_settings(found, *document);
    } else {
      take_servers(found, *document, taken);
    }
  }
  return all;
}

}  // namespace tenon::runtime
