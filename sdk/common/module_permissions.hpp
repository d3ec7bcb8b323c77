// What a module may do, in plain words, for whoever is about to install or trust it.
#pragma once

#include <filesystem>

#include "common/mcp_spellings.hpp"
#include "common/worker_rules.hpp"
#include "tenon/codec.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon {

/// For another's text within a line of ours, where it must not pass for another line.
inline std::string one_line(std::string_view text) {
  return printable(join(split(text, '\n'), "\\n"));
}

struct ModulePermission {
  std::string kind;
  std::string value;
  std::string text;
  bool is_new = false;
  static constexpr auto fields =
      tenon::fields(field("kind", &ModulePermission::kind, "Its key in the manifest"),
                    field("value", &ModulePermission::value), field("text", &ModulePermission::text),
                    field("new", &ModulePermission::is_new, "The installed version lacks it"));
};

inline std::string place_in_words(const std::string& path) {
  const auto normal = (std::filesystem::path(path) / "").lexically_normal().native();
  if (normal == "/") return "every file on this machine";
  if (normal == "~/") return "your whole home folder";
  if (normal == "./" || normal == ".") return "the whole project";
  if (path.starts_with('/') || path.starts_with('~')) return one_line(path);
  return concat(one_line(path), " in the project");
}

/// Each server and command hook, in place of the permission for its kind.
inline void add_programs(std::vector<ModulePermission>& all, const Json& document) {
  const bool is_imported =
      document.contains("imported") && !runs_programs(document) && !document.contains("library");
  std::erase_if(all, [&](const ModulePermission& it) {
    return it.kind == "kinds" && !has(member(document, "dynamic"), Json(it.value)) &&
           (has(std::array{"skill", "mcpServer", "commandHook"}, it.value) ||
            (is_imported && has(std::array{"prompt", "agent"}, it.value)));
  });
  for (const Json& it : descriptors_in(document)) {
    if (text_of(it, "kind") == "commandHook") {
      const auto hook = one_line(concat(text_of(it, "event"), ": ", text_of(it, "command")));
      all.push_back(
          {"commandHook", hook,
           concat("run a hook, confined, which reads the project and sees the agent's work, at ", hook)});
    }
    if (text_of(it, "kind") != "mcpServer") continue;
    const Json entry = mcp::in_tenons_words(it);
    std::string target = concat(text_of(entry, "url"), text_of(entry, "command"));
    for (const Json& word : member(entry, "args")) target += ' ' + word.get<std::string>();
    for (const char* key : {"env", "headers"})
      target += entry.contains(key) ? concat(", with ", dump(entry[key])) : "";
    all.push_back(
        {"mcpServer", one_line(target),
         one_line(concat(entry.contains("url") ? "send calls to the server '" : "run the server '",
                         text_of(it, "name"), entry.contains("url") ? "' at " : "', confined: ", target))});
  }
}

inline std::vector<ModulePermission> permissions_in(const Json& document) {
  std::vector<ModulePermission> all;
  if (!text_of(document, "library").empty() || runs_programs(document))
    all.push_back({"library", "", "run its own code, confined"});
  const Json& granted = member(document, "permissions");
  const auto each = [&](const char* kind, const auto& in_words) {
    for (const auto& value :
         decode<std::vector<std::string>>(member(granted, kind)).value_or(std::vector<std::string>()))
      all.push_back({kind, value, in_words(value)});
  };
  const auto flag = [&](const Json& holder, const char* kind, const char* text) {
    if (is_true(holder, kind)) all.push_back({kind, "", text});
  };
  const auto limit = [&](const char* kind, const char* before, const char* after) {
    const Json& value = member(member(document, "limits"), kind);
    if (value.is_number()) all.push_back({kind, dump(value), concat(before, dump(value), after)});
  };
  each("read", [](const std::string& path) { return concat("read ", place_in_words(path)); });
  each("write", [](const std::string& path) { return concat("read and write ", place_in_words(path)); });
  flag(granted, "network", "use the network, this machine's own ports included");
  each("network", [](const std::string& host) { return concat("connect to ", one_line(host)); });
  for (const auto& [name, hosts] : secrets_in(granted)) {
    for (const std::string& host : hosts)
      all.push_back({"secrets", concat(name, ' ', host),
                     one_line(concat("send your secret ", name, " to ", host, ", without seeing it"))});
  }
  each("environment",
       [](const std::string& name) { return concat("read the environment variable ", one_line(name)); });
  for (const auto& [path, schema] : member(document, "settings").items())
    all.push_back(
        {"settings", path, concat("read the settings under '", one_line(path), "', with any keys in them")});
  each("kinds",
       [](const std::string& kind) { return concat("add a '", one_line(kind), "' that other modules use"); });
  add_programs(all, document);
  flag(granted, "hooks", "see, refuse and change other modules' calls (hooks)");
  flag(granted, "assertIdentity", "say who is signed in, and act as anyone");
  flag(document, "servesConfined", "serve other confined modules, with its own permissions");
  limit("memoryMiB", "use up to ", " MiB of memory");
  limit("busySeconds", "compute for up to ", " seconds without a result");
  limit("silenceSeconds", "work for up to ", " seconds without a sign of life");
  return all;
}

/// With those marked that the `earlier` manifest lacks.
inline std::vector<ModulePermission> permissions_in(const Json& document, const Json& earlier) {
  auto permissions = permissions_in(document);
  const auto before = permissions_in(earlier);
  for (ModulePermission& it : permissions) {
    it.is_new = std::ranges::none_of(before, [&](const ModulePermission& old) {
      return old.value == it.value && (old.kind == it.kind || (old.kind == "write" && it.kind == "read"));
    });
  }
  return permissions;
}

}  // namespace tenon
