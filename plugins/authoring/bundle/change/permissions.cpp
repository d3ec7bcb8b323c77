#include "change/permissions.hpp"

#include "format/platform.hpp"

namespace tenon::bundle {
namespace {

/// The kinds that a model reads of, and what each is called.
constexpr std::array part_kinds{std::pair("tool", "tool"), std::pair("skill", "skill"),
                                std::pair("mcpServer", "server"), std::pair("prompt", "command"),
                                std::pair("agent", "agent")};

std::vector<Part> parts_of(const Json& manifest) {
  std::vector<Part> parts;
  const auto descriptors = descriptors_in(manifest);
  for (const auto& [kind, word] : part_kinds) {
    for (const Json& it : descriptors) {
      if (text_of(it, "kind") == kind)
        parts.push_back({word, std::string(text_of(it, "name")), std::string(text_of(it, "description"))});
    }
  }
  return parts;
}

std::string parts_text(const std::vector<Part>& parts) {
  std::string text;
  for (const auto& [kind, word] : part_kinds) {
    std::vector<std::string_view> names;
    for (const Part& it : parts) {
      if (it.kind == word) names.push_back(it.name);
    }
    if (!names.empty()) text += concat("    ", word, "s: ", one_line(join(names, ", ")), '\n');
  }
  return text;
}

}  // namespace

std::vector<std::string> changes_between(const std::vector<Part>& before, const std::vector<Part>& after) {
  const auto namesake_in = [](const std::vector<Part>& parts, const Part& part) {
    return std::ranges::find_if(parts,
                                [&](const Part& it) { return it.kind == part.kind && it.name == part.name; });
  };
  std::vector<std::string> changes;
  for (const Part& it : after) {
    const auto old = namesake_in(before, it);
    if (old == before.end()) {
      changes.push_back(concat("the ", it.kind, " '", it.name, "' is new", it.description.empty() ? "" : ": ",
                               it.description));
    } else if (old->description != it.description) {
      changes.push_back(concat("the ", it.kind, " '", it.name, "' said ", dump(old->description),
                               ", and now says ", dump(it.description)));
    }
  }
  for (const Part& it : before) {
    if (namesake_in(after, it) == after.end())
      changes.push_back(concat("the ", it.kind, " '", it.name, "' is gone"));
  }
  return changes;
}

ModuleReport report_on(const Manifest& manifest, const std::string& platform, const Manifest* earlier) {
  ModuleReport report{manifest.name,
                      manifest.version,
                      platform,
                      earlier == nullptr ? permissions_in(manifest.document)
                                         : permissions_in(manifest.document, earlier->document),
                      parts_of(manifest.document),
                      member_as<std::vector<std::string>>(member(manifest.document, "imported"), "leftOut")};
  if (earlier != nullptr) report.changes = changes_between(parts_of(earlier->document), report.parts);
  return report;
}

std::string modules_text(const std::vector<ModuleReport>& modules) {
  std::string text;
  for (const auto& [name, version, platform, permissions, parts, left_out, changes] : modules) {
    text += concat("  ", name, ' ', version, platform == any_platform ? "" : concat(" (", platform, ')'),
                   permissions.empty() ? " is only data, and has no permissions\n" : " has permission to:\n");
    for (const ModulePermission& it : permissions)
      text += concat("    - ", it.text, it.is_new ? " (NEW)\n" : "\n");
    text += parts_text(parts);
    for (const std::string& it : left_out) text += concat("    left out: ", one_line(it), '\n');
    for (const std::string& it : changes) text += concat("    changed: ", one_line(it), '\n');
  }
  return text;
}

}  // namespace tenon::bundle
