#include "methods/resource_sources.hpp"

#include <ranges>

#include "common/mcp_wire.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/url.hpp"

namespace tenon::mcp {
namespace {

constexpr std::string_view virtual_scheme = "tenon://";

/// A {name} reaches to the first place where the text that follows it does.
std::optional<Texts> match_template(std::string_view pattern, std::string_view uri) {
  Texts variables;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const auto close = pattern.find('}', open);
    if (close == std::string_view::npos || !uri.starts_with(pattern.substr(0, open))) return std::nullopt;
    const auto name = pattern.substr(open + 1, close - open - 1);
    uri.remove_prefix(open);
    pattern.remove_prefix(close + 1);
    const auto follows = pattern.substr(0, pattern.find('{'));
    const auto value = uri.substr(0, follows == pattern ? uri.rfind(follows) : uri.find(follows));
    if (value.empty() || contains(value, "/")) return std::nullopt;
    variables[std::string(name)] = url::decode_leniently(value);
    uri.remove_prefix(value.size());
  }
  return uri == pattern ? std::optional(variables) : std::nullopt;
}

Result<> collect_files(const Scope& scope, const std::string& folder, std::vector<std::string>& files) {
  TENON_TRY(listing, scope.link.use(workspace::list, {folder}, scope.options));
  for (const workspace::Entry& entry : listing.entries) {
    const std::string path = concat(folder, '/', entry.name);
    if (entry.type == workspace::FileType::file) files.push_back(path);
    if (entry.type == workspace::FileType::folder) TENON_CHECK(collect_files(scope, path, files));
  }
  return {};
}

Json contents_of(const std::string& uri, std::string_view media_type, std::string_view bytes, bool is_text) {
  return {{"uri", uri},
          {"mimeType", media_type},
          {is_text ? "text" : "blob", is_text ? std::string(bytes) : base64(bytes)}};
}

}  // namespace

Result<bool> has_workspace(const Link& link) {
  TENON_TRY(services, link.use(host::contributions, {"service"}));
  return has(services | std::views::transform([](const Json& it) { return text_of(it, "name"); }),
             workspace::list.name);
}

Result<std::vector<std::string>> virtual_files(const Link& link, const Rights& rights) {
  std::vector<std::string> files;
  TENON_TRY(present, has_workspace(link));
  if (!present) return files;
  TENON_TRY(scope, rights.scope(link));
  TENON_CHECK(scope.link.use(workspace::refresh, {}, scope.options));
  TENON_TRY(top, scope.link.use(workspace::list, {"/"}, scope.options));
  for (const workspace::Entry& entry : top.entries) {
    TENON_TRY(rule, scope.link.use(workspace::decide, {'/' + entry.name}, scope.options));
    // The others lead to the project, to /tmp and to the folders that settings add.
    if (rule.allowed && rule.origin.starts_with("module ") && rule.real_path != rule.path)
      TENON_CHECK(collect_files(scope, rule.path, files));
  }
  return files;
}

std::string uri_of_virtual_file(std::string_view path) {
  std::vector<std::string> segments;
  for (const auto& segment : split(path, '/')) segments.push_back(url::encode(segment));
  return concat(virtual_scheme, join(segments, "/"));
}

std::string_view media_type_of_file(std::string_view path) {
  return path.ends_with(".md")     ? "text/markdown"
         : path.ends_with(".json") ? "application/json"
                                   : "text/plain";
}

Result<Json> resource_contents(const Link& link, const Rights& rights, const Catalog& catalog,
                               const std::string& uri, const CallHandler& call) {
  for (const bool templates : {false, true}) {
    for (const ServedResource& served : catalog.resources) {
      const Resource& resource = served.resource;
      const auto variables =
          served.is_template() == templates ? match_template(resource.uri, uri) : std::nullopt;
      if (!variables) continue;
      if (resource.text) return contents_of(uri, resource.mime_type, *resource.text, true);
      TENON_TRY(reply, call(served, encode(ResourceQuery{uri, *variables})));
      if (!reply.bytes.empty()) return contents_of(uri, resource.mime_type, reply.bytes, false);
      return contents_of(uri, resource.mime_type,
                         reply.json.is_string() ? reply.json.get<std::string>() : dump(reply.json), true);
    }
  }
  if (uri.starts_with(virtual_scheme)) {
    const std::string path = url::decode_leniently(std::string_view(uri).substr(virtual_scheme.size()));
    TENON_TRY(files, virtual_files(link, rights));
    if (has(files, path)) {
      TENON_TRY(scope, rights.scope(link));
      TENON_TRY(file, workspace::read_content(scope.link, {path}, scope.options));
      return contents_of(uri, media_type_of_file(path), file.bytes, is_utf8(file.bytes));
    }
  }
  return fail(Code::not_found, concat("no resource has the URI ", uri), "resources/list shows them.");
}

}  // namespace tenon::mcp
