// The setting `mcpServers`, as the shipped modules read it.
#pragma once

#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/mcp_spellings.hpp"
#include "common/plugin_variables.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/mcp_servers.hpp"
#include "tenon/instance.hpp"

namespace tenon::mcp {

/// What a confined server may do. A path in the project stands for the whole project, under its path rules.
struct Permissions {
  std::vector<std::string> read;
  std::vector<std::string> write;
  std::vector<std::string> network;
  std::vector<std::string> environment;
  static constexpr auto fields = tenon::fields(field("read", &Permissions::read).defaulted(),
                                               field("write", &Permissions::write).defaulted(),
                                               field("network", &Permissions::network).defaulted(),
                                               field("environment", &Permissions::environment).defaulted());
};

/// A member of `mcpServers`. It has a command or a URL.
struct ServerEntry {
  std::string command;
  std::vector<std::string> args;
  std::map<std::string, std::string> env;
  std::string cwd;
  std::string url;
  std::map<std::string, std::string> headers;
  std::string type;
  bool disabled = false;
  double start_seconds = 20;
  double timeout_seconds = 60;
  std::optional<Json> oauth;
  /// With these, a local server is confined.
  std::optional<Permissions> permissions;
  /// Of the module that brings it, if one does.
  std::optional<std::string> module;
  std::optional<std::string> module_folder;
  /// A module or another agent's file has it, so it gets only the variables that the user grants it.
  bool foreign = false;

  static constexpr auto fields = tenon::fields(
      field("command", &ServerEntry::command).defaulted(), field("args", &ServerEntry::args).defaulted(),
      field("env", &ServerEntry::env).defaulted(), field("cwd", &ServerEntry::cwd).defaulted(),
      field("url", &ServerEntry::url).defaulted(), field("headers", &ServerEntry::headers).defaulted(),
      field("type", &ServerEntry::type).defaulted(), field("disabled", &ServerEntry::disabled),
      field("startSeconds", &ServerEntry::start_seconds).defaulted(),
      field("timeoutSeconds", &ServerEntry::timeout_seconds).defaulted(), field("oauth", &ServerEntry::oauth),
      field("permissions", &ServerEntry::permissions), field("module", &ServerEntry::module),
      field("moduleFolder", &ServerEntry::module_folder), field("foreign", &ServerEntry::foreign));
};

using ServerEntries = std::map<std::string, ServerEntry>;

inline ServerEntry entry_from(const Json& settings) {
  auto entry = decode<ServerEntry>(in_tenons_words(settings)).value_or(ServerEntry());
  if (settings.contains("permissions")) entry.permissions = member_as<Permissions>(settings, "permissions");
  entry.foreign = is_true(settings, "foreign");
  return entry;
}

/// A module gives itself no permissions.
inline ServerEntry module_entry(const Json& descriptor, std::string_view module,
                                const std::filesystem::path& folder) {
  ServerEntry entry = entry_from(descriptor);
  entry.module = module;
  entry.module_folder = folder;
  entry.permissions = Permissions();
  entry.foreign = true;
  return entry;
}

/// It holds further servers, as the setting does. `tenon acp` passes an editor's in it.
inline constexpr const char* servers_variable = "TENON_MCP_SERVERS";

/// The settings' servers and the modules'. The caller consumes the kind mcpServer. A module whose
/// server's name is taken has its own name before that.
inline Result<ServerEntries> known_servers(const Instance& instance) {
  ServerEntries entries;
  for (const auto& [name, settings] : instance.setting("mcpServers").items())
    entries[name] = entry_from(settings);
  const char* more = std::getenv(servers_variable);
  TENON_TRY(given, parse_json(more != nullptr && *more != '\0' ? more : "{}", servers_variable));
  for (const auto& [name, settings] : given.items()) entries.emplace(name, entry_from(settings));
  TENON_TRY(declared, instance.use(host::contributions, {std::string(server_kind), true}));
  for (const Json& descriptor : declared) {
    std::error_code absent;
    ServerEntry entry = module_entry(descriptor, text_of(descriptor, "module"),
                                     std::filesystem::canonical(text_of(descriptor, "moduleFolder"), absent));
    const std::string name(text_of(descriptor, "name"));
    if (!absent)
      entries.emplace(entries.contains(name) ? concat(*entry.module, '-', name) : name, std::move(entry));
  }
  return entries;
}

/// Gives a variable's value, or nothing if it is unset.
using Variables = std::function<std::optional<std::string>(const std::string& name)>;

inline std::optional<std::string> from_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// The reason of the error for a variable that is unset. Its `field` is the variable's name.
inline constexpr std::string_view unset_variable = "unset_variable";

/// Replaces ${NAME}, ${env:NAME} and ${NAME:-DEFAULT}.
inline Result<std::string> with_variables(std::string_view text,
                                          const Variables& variables = from_environment) {
  std::string filled;
  for (std::size_t open = 0, close = 0; (open = text.find("${")) != std::string_view::npos &&
                                        (close = text.find('}', open)) != std::string_view::npos;) {
    auto inner = text.substr(open + 2, close - open - 2);
    // VS Code would ask for an input.
    if (inner.starts_with("env:") || inner.starts_with("input:")) inner.remove_prefix(inner.find(':') + 1);
    const auto parting = inner.find(":-");
    const std::string name(inner.substr(0, parting));
    const auto value = variables(name);
    const bool use_default = parting != std::string_view::npos && value.value_or("").empty();
    if (!value && !use_default) {
      return fail(Error{Code::validation, concat("it needs the environment variable ", name), "Set that.",
                        ErrorDetail{std::string(unset_variable), name}});
    }
    filled += concat(text.substr(0, open), use_default ? inner.substr(parting + 2) : *value);
    text.remove_prefix(close + 1);
  }
  return filled += text;
}

/// Where a server starts whose entry has no `cwd`. The user's own servers are there in every project, trusted
/// or not, and npx or `python -m` would take their code from it. So they start in an empty folder.
inline std::filesystem::path usual_folder(const Instance& instance, std::string_view name) {
  const std::string origin = instance.source_of(concat("mcpServers.", name, ".command")).origin;
  if (!origin.starts_with((instance.host_folder("settings") / "tenon.json").native())) return instance.root();
  auto empty = instance.host_folder("state") / "mcp-start";
  std::error_code shows_at_the_start;
  std::filesystem::create_directories(empty, shows_at_the_start);
  return empty;
}

/// With its variables replaced, and an absolute `cwd`. A module's server keeps an empty one.
inline Result<ServerEntry> resolved(ServerEntry entry, const Instance& instance, std::string_view name,
                                    const Variables& others = from_environment) {
  const Variables variables = [&](const std::string& variable) -> std::optional<std::string> {
    if (has(project_root_names, variable)) return instance.root();
    if (variable == "pathSeparator" || variable == "/") return "/";
    return others(variable == "userHome" ? "HOME" : variable);
  };
  std::vector<std::string*> texts{&entry.command, &entry.cwd, &entry.url};
  for (auto& argument : entry.args) texts.push_back(&argument);
  for (auto* named : {&entry.env, &entry.headers}) {
    for (auto& [key, value] : *named) texts.push_back(&value);
  }
  for (std::string* text : texts) {
    TENON_TRY(filled, with_variables(*text, variables));
    *text = std::move(filled);
  }
  if (entry.module_folder && !entry.cwd.empty())
    entry.cwd = (std::filesystem::path(*entry.module_folder) / entry.cwd).lexically_normal();
  if (entry.module_folder) return entry;
  entry.cwd =
      entry.cwd.empty() ? usual_folder(instance, name) : (instance.root() / entry.cwd).lexically_normal();
  return entry;
}

}  // namespace tenon::mcp
