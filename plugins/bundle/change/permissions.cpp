#include "change/permissions.hpp"

#include "format/platform.hpp"

namespace tenon::bundle {
namespace {

std::string place_in_words(const std::string& path) {
  const auto normal = (fs::path(path) / "").lexically_normal().native();
  if (normal == "/") return "every file on this machine";
  if (normal == "~/") return "your whole home folder";
  if (normal == "./" || normal == ".") return "the whole project";
  if (path.starts_with('/') || path.starts_with('~')) return one_line(path);
  return concat(one_line(path), " in the project");
}

std::vector<Permission> declared_in(const Json& document) {
  std::vector<Permission> all;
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
  each("environment",
       [](const std::string& name) { return concat("read the environment variable ", one_line(name)); });
  for (const auto& [path, schema] : member(document, "settings").items())
    all.push_back(
        {"settings", path, concat("read the settings under '", one_line(path), "', with any keys in them")});
  each("kinds",
       [](const std::string& kind) { return concat("add a '", one_line(kind), "' that other modules use"); });
  flag(granted, "hooks", "see, refuse and change other modules' calls (hooks)");
  flag(granted, "assertIdentity", "say who is signed in, and act as anyone");
  flag(document, "servesConfined", "serve other confined modules, with its own permissions");
  limit("memoryMiB", "use up to ", " MiB of memory");
  limit("busySeconds", "compute for up to ", " seconds without a result");
  limit("silenceSeconds", "work for up to ", " seconds without a sign of life");
  return all;
}

}  // namespace

std::vector<Permission> permissions_of(const Manifest& manifest, const Manifest* earlier) {
  auto permissions = declared_in(manifest.document);
  if (!manifest.library.empty())
    permissions.insert(permissions.begin(), {"library", "", "run its own code, confined"});
  if (earlier == nullptr) return permissions;
  const auto before = permissions_of(*earlier);
  for (Permission& it : permissions) {
    it.is_new = std::ranges::none_of(before, [&](const Permission& old) {
      return old.value == it.value && (old.kind == it.kind || (old.kind == "write" && it.kind == "read"));
    });
  }
  return permissions;
}

std::string modules_text(const std::vector<ModuleReport>& modules) {
  std::string text;
  for (const auto& [name, version, platform, permissions] : modules) {
    text += concat("  ", name, ' ', version, platform == any_platform ? "" : concat(" (", platform, ')'),
                   permissions.empty() ? " is only data, and has no permissions\n" : " has permission to:\n");
    for (const Permission& it : permissions) text += concat("    - ", it.text, it.is_new ? " (NEW)\n" : "\n");
  }
  return text;
}

}  // namespace tenon::bundle
