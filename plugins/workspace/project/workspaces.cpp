#include "workspaces.hpp"

#include "common/workspace_members.hpp"

namespace tenon::project {
namespace {

/// The list under a top-level key, in either of YAML's styles. Loading a YAML library would cost every
/// profile more than all its reading does.
Words yaml_list(std::string_view text, std::string_view key) {
  const std::string code = without_comments(text, hash_comments);
  Words items;
  bool listing = false;
  bool flowing = false;
  for (auto line : words_in(code, "\r\n")) {
    if (!flowing && !contains(" \t-", line.substr(0, 1))) {
      const auto colon = line.find(':');
      listing = colon != std::string_view::npos && trim(line.substr(0, colon), " \"'") == key;
      line.remove_prefix(listing ? colon + 1 : line.size());
    }
    line = trim(line);
    if (!listing || line.empty()) continue;
    if (!flowing && line.starts_with('-')) {
      items.emplace_back(trim(line.substr(1), " \t\"'"));
      continue;
    }
    flowing = (flowing || line.starts_with('[')) && !line.ends_with(']');
    for (const auto item : words_in(trim(line, "[]"), ",")) items.emplace_back(trim(item, " \t\"'"));
  }
  return items;
}

void append(Words& all, const Words& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

Words node_workspaces(Tree& tree, std::string_view folder) {
  const Json& declared = member(tree.json(path_in(folder, "package.json")), "workspaces");
  Words patterns = strings_of(declared.is_object() ? member(declared, "packages") : declared);
  append(patterns, yaml_list(tree.text(path_in(folder, "pnpm-workspace.yaml")).value_or(""), "packages"));
  if (!tree.folder(folder).has_file("lerna.json")) return patterns;
  append(patterns, strings_of(member(tree.json(path_in(folder, "lerna.json")), "packages")));
  return patterns.empty() ? Words{"packages/*"} : patterns;
}

Words other_workspaces(Tree& tree, std::string_view folder) {
  Words patterns =
      strings_of(member(member(tree.toml(path_in(folder, "Cargo.toml")), "workspace"), "members"));
  const Json& uv =
      member(member(member(tree.toml(path_in(folder, "pyproject.toml")), "tool"), "uv"), "workspace");
  append(patterns, strings_of(member(uv, "members")));
  append(patterns, yaml_list(tree.text(path_in(folder, "pubspec.yaml")).value_or(""), "workspace"));
  const std::string module = tree.text(path_in(folder, "go.mod")).value_or("");
  for (auto at = module.find("=> ."); at != std::string::npos; at = module.find("=> .", at + 1)) {
    patterns.push_back(module.substr(at + 3, module.find_first_of(" \t\r\n", at + 3) - at - 3));
  }
  return patterns;
}

}  // namespace tenon::project
