// The pages. They hold no data, so they need no sign-in.

#include <mutex>

#include "common/digest.hpp"
#include "contributions.hpp"
#include "tenon/support/file.hpp"

namespace tenon::console {
namespace {

/// With no Trusted Types policy allowed, no text can become markup or code.
constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

constexpr std::array<std::pair<std::string_view, const char*>, 4> media_types{
    {{".html", "text/html; charset=utf-8"},
     {".js", "text/javascript; charset=utf-8"},
     {".css", "text/css; charset=utf-8"},
     {".svg", "image/svg+xml"}}};

struct Asset {
  std::string type;
  std::string tag;
  std::string content;
};

using AssetsByName = std::map<std::string, Asset, std::less<>>;

Result<AssetsByName> read_assets(const std::filesystem::path& folder) {
  AssetsByName assets;
  std::error_code fault;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, fault)) {
    for (const auto& [extension, type] : media_types) {
      if (!entry.path().native().ends_with(extension)) continue;
      TENON_TRY(content, read_file(entry.path()));
      assets[entry.path().lexically_relative(folder)] = {type, concat('"', sha256_hex(content), '"'),
                                                         content};
    }
  }
  if (assets.contains("index.html")) return assets;
  return fail(Code::unavailable, "the console's pages are missing from its module's folder",
              "Install Tenon again.");
}

/// All are read at once, so a request's path never reaches the file system, and an upgrade mixes no versions.
class Assets {
 public:
  Result<const Asset*> find(const Instance& instance, std::string_view name) {
    const std::scoped_lock lock(mutex_);
    if (by_name_.empty()) {
      TENON_TRY(read, read_assets(instance.folder() / "assets"));
      by_name_ = std::move(read);
    }
    const auto found = by_name_.find(name);
    if (found == by_name_.end())
      return fail(Code::not_found, "the console has no such file", "Open /console/.");
    return &found->second;
  }

 private:
  std::mutex mutex_;
  AssetsByName by_name_;
};

Result<Reply> serve_asset(const server::Request& request, Call& call) {
  const auto name = request.param("file");
  TENON_TRY(asset, call.state<Assets>().find(call.instance(), name.empty() ? "index.html" : name));
  server::Texts headers{{"etag", asset->tag},
                        {"cache-control", "no-cache"},
                        {"content-security-policy", content_policy},
                        {"referrer-policy", "no-referrer"},
                        {"cross-origin-opener-policy", "same-origin"},
                        {"cross-origin-resource-policy", "same-origin"}};
  if (contains(request.header("if-none-match"), asset->tag)) return server::reply({304, std::move(headers)});
  headers["content-type"] = asset->type;
  return server::reply({200, std::move(headers)}, asset->content);
}

template <int status>
Result<Reply> lead_to_pages(const server::Request& /*request*/, Call& /*call*/) {
  return server::reply({status, {{"location", "console/"}}});
}

}  // namespace

void add_asset_routes(Module& module) {
  module.state<Assets>();
  server::route(module, "GET /console", {.description = "Leads to the console", .open = true, .brief = true},
                lead_to_pages<308>);
  // A browser would remember a permanent one, also after another module or program has taken the path.
  server::route(
      module, "GET /",
      {.description = "Leads to the console, unless a module has this path", .open = true, .brief = true},
      lead_to_pages<307>)
      .set("fallback", true);
  server::route(module, "GET /console/{file...}",
                {.description = "The console's pages", .open = true, .brief = true}, serve_asset);
}

}  // namespace tenon::console
