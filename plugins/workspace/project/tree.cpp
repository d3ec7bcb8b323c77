#include "tree.hpp"

#include <utility>

#include "common/toml.hpp"
#include "tenon/support/file.hpp"
#include "words.hpp"

namespace tenon::project {
namespace {

/// The settings of Deno, Turborepo and Nx may have them. Each becomes a space, so that lines keep their
/// numbers.
std::string without_trailing_commas(std::string text) {
  auto comma = std::string::npos;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto rest = std::string_view(text).substr(i);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const bool block = rest[1] == '*';
      i = std::min(text.find(block ? "*/" : "\n", i + 2), text.size()) + (block ? 1 : 0);
    } else if (static_cast<unsigned char>(text[i]) > ' ') {
      if (comma != std::string::npos && (text[i] == '}' || text[i] == ']')) text[comma] = ' ';
      comma = text[i] == ',' ? i : std::string::npos;
      if (text[i] != '"') continue;
      for (++i; i < text.size() && text[i] != '"';) i += text[i] == '\\' ? 2 : 1;
    }
  }
  return text;
}

}  // namespace

Tree::Tree(Folder root) : root_(root.path()) {
  folders_.emplace("", std::move(root));
}

const Folder& Tree::folder(std::string_view path) {
  if (const auto known = folders_.find(path); known != folders_.end()) return known->second;
  return folders_.emplace(path, Folder(concat(root_.native(), '/', path), Folder::Listing::if_small))
      .first->second;
}

const Folder& Tree::listed(std::string_view path) {
  if (!folder(path).is_listed()) folders_.find(path)->second = Folder(root_ / path);
  return folder(path);
}

std::optional<std::string> Tree::text(std::string_view file) {
  constexpr std::size_t largest_manifest = std::size_t{4} << 20;
  if (!folder(folder_of(file)).has_file(file.substr(file.rfind('/') + 1))) return std::nullopt;
  const auto path = root_ / file;
  auto content = read_text(path, largest_manifest);
  if (content) return as_utf8(std::move(*content));
  if (content.error().code == Code::not_found) return std::nullopt;
  auto& cause = content.error().message;
  if (const auto at = cause.find(path.native()); at != std::string::npos) {
    cause.replace(at, path.native().size(), "it");
  }
  note(file, concat("not read, since ", cause));
  return std::nullopt;
}

const Json& Tree::json(std::string_view file) {
  const auto [known, added] = manifests_.try_emplace(std::string(file));
  auto content = added ? text(file) : std::nullopt;
  if (!content) return known->second;
  // Package managers refuse a trailing comma, so there it is a fault to report.
  if (!file.ends_with("package.json") && !file.ends_with("composer.json"))
    content = without_trailing_commas(std::move(*content));
  auto value = parse_json(*content, file, {.comments = true, .duplicate_keys = true});
  if (value && value->is_object()) return known->second = std::move(*value);
  note("", value ? concat(file, ": not a JSON object") : value.error().message);
  return known->second;
}

const Json& Tree::toml(std::string_view file) {
  const auto [known, added] = manifests_.try_emplace(std::string(file));
  const auto content = added ? text(file) : std::nullopt;
  if (!content) return known->second;
  auto value = parse_toml(*content, file);
  if (!value) note("", value.error().message);
  return known->second = std::move(value).value_or(Json());
}

void Tree::note(std::string_view file, std::string_view fact) {
  auto line = one_line(file.empty() ? std::string(fact) : concat(file, ": ", fact));
  if (!has(evidence_, line)) evidence_.push_back(std::move(line));
}

std::string path_in(std::string_view folder, std::string_view name) {
  return concat(folder, folder.empty() || name.empty() ? "" : "/", name);
}

std::string_view folder_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

bool is_below(std::string_view path, std::string_view folder) {
  return path.size() > folder.size() &&
         (folder.empty() || (path.starts_with(folder) && path[folder.size()] == '/'));
}

std::optional<std::string> resolve_from(std::string_view folder, std::string_view path) {
  if (path.starts_with('/')) return std::nullopt;
  std::string place(folder);
  for (const auto name : split(path, '/')) {
    if (name == ".." && place.empty()) return std::nullopt;
    if (name != ".") place = name == ".." ? std::string(folder_of(place)) : path_in(place, name);
  }
  return place;
}

std::vector<std::string> strings_of(const Json& value) {
  std::vector<std::string> strings;
  if (value.is_object()) return strings;
  for (const Json& item : value) {
    if (item.is_string()) strings.push_back(item.get<std::string>());
  }
  return strings;
}

}  // namespace tenon::project
