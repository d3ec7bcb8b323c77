// The setting `mcpServers`, as the shipped modules read it.
#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenon/instance.hpp"

namespace tenon::mcp {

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

  static constexpr auto fields = tenon::fields(
      field("command", &ServerEntry::command).defaulted(), field("args", &ServerEntry::args).defaulted(),
      field("env", &ServerEntry::env).defaulted(), field("cwd", &ServerEntry::cwd).defaulted(),
      field("url", &ServerEntry::url).defaulted(), field("headers", &ServerEntry::headers).defaulted(),
      field("type", &ServerEntry::type).defaulted(), field("disabled", &ServerEntry::disabled),
      field("startSeconds", &ServerEntry::start_seconds).defaulted(),
      field("timeoutSeconds", &ServerEntry::timeout_seconds).defaulted(),
      field("oauth", &ServerEntry::oauth));
};

using ServerEntries = std::map<std::string, ServerEntry>;

/// Replaces ${NAME}, ${env:NAME} and ${NAME:-DEFAULT} from the environment.
inline Result<std::string> with_variables(std::string_view text) {
  std::string filled;
  for (std::size_t open = 0, close = 0; (open = text.find("${")) != std::string_view::npos &&
                                        (close = text.find('}', open)) != std::string_view::npos;) {
    auto inner = text.substr(open + 2, close - open - 2);
    if (inner.starts_with("env:")) inner.remove_prefix(4);
    const auto parting = inner.find(":-");
    const std::string name(inner.substr(0, parting));
    const char* value = std::getenv(name.c_str());
    const bool use_default = parting != std::string_view::npos && (value == nullptr || *value == '\0');
    if (value == nullptr && !use_default)
      return fail(Code::validation, concat("it needs the environment variable ", name), "Set that.");
    filled += concat(text.substr(0, open), use_default ? inner.substr(parting + 2) : value);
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

/// With its variables replaced, and an absolute `cwd`.
inline Result<ServerEntry> resolved(ServerEntry entry, const Instance& instance, std::string_view name) {
  std::vector<std::string*> texts{&entry.command, &entry.cwd, &entry.url};
  for (auto& argument : entry.args) texts.push_back(&argument);
  for (auto* named : {&entry.env, &entry.headers}) {
    for (auto& [key, value] : *named) texts.push_back(&value);
  }
  for (std::string* text : texts) {
    TENON_TRY(filled, with_variables(*text));
    *text = std::move(filled);
  }
  entry.cwd =
      entry.cwd.empty() ? usual_folder(instance, name) : (instance.root() / entry.cwd).lexically_normal();
  return entry;
}

}  // namespace tenon::mcp
