#include "registries.hpp"

#include "paths.hpp"
#include "tenon/support/file.hpp"

namespace tenon::sandbox {
namespace {

struct PackageManager {
  const char* name;
  std::string_view variables;
  /// Below the home folder, or absolute. The sandbox has the latter anyway.
  std::string_view files;
  /// The ends of the keys in those files that say where packages come from.
  std::string_view keys;
};

constexpr std::array<PackageManager, 5> package_managers{{
    {"npm", "npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY YARN_NPM_REGISTRY_SERVER",
     ".npmrc", "registry"},
    {"pip", "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST",
     ".config/pip/pip.conf .pip/pip.conf /etc/pip.conf", "index-url index_url trusted-host trusted_host"},
    {"uv", "UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL", ".config/uv/uv.toml /etc/uv/uv.toml",
     "url name default explicit"},
    {"cargo", "", ".cargo/config.toml", "registry index replace-with default"},
    {"go", "GOPROXY GOSUMDB GOPRIVATE GONOSUMDB GONOPROXY", ".config/go/env",
     "goproxy gosumdb goprivate gonosumdb gonoproxy"},
}};

/// Takes each URL's user and password out of `text`, and adds the URLs to `found`.
std::string note_urls(std::string text, const char* tool, std::vector<network::Registry>& found) {
  for (std::size_t mark = 0; (mark = text.find("://", mark)) != std::string::npos;) {
    const auto scheme = text.find_last_not_of("htps", mark - std::min<std::size_t>(mark, 1)) + 1;
    mark += 3;
    const auto authority_end = [&] { return std::min(text.find_first_of("/ \t\"',|", mark), text.size()); };
    if (const auto at = text.rfind('@', authority_end()); at != std::string::npos && at >= mark)
      text.erase(mark, at + 1 - mark);
    if (scheme < mark) found.push_back({tool, text.substr(scheme, authority_end() - scheme)});
  }
  return text;
}

/// Of a file of `key = value` lines: its headings, and those keys with the lines that they go on in.
std::string keep_keys(const std::string& text, const PackageManager& manager,
                      std::vector<network::Registry>& found) {
  std::string kept;
  bool any = false;
  bool wanted = false;
  for (const auto whole : split(text, '\n')) {
    const auto line = trim(whole);
    const bool goes_on =
        (whole.starts_with(' ') || whole.starts_with('\t') || line == "]") && !contains(line, "=");
    const std::string key = lower_case(trim(line.substr(0, line.find('='))));
    if (!goes_on) {
      wanted = contains(line, "=") && !line.starts_with('#') && !line.starts_with(';') &&
               std::ranges::any_of(split(manager.keys, ' '), [&](auto end) {
                 return key.ends_with(end) && !key.ends_with("username");
               });
    }
    if (wanted) kept += note_urls(std::string(trim(whole, "\r")), manager.name, found) + '\n';
    if (!wanted && line.starts_with('[')) kept += concat(line, '\n');
    any |= wanted;
  }
  return any ? kept : "";
}

}  // namespace

std::vector<network::Registry> find_registries(Furnishings& inside) {
  std::vector<network::Registry> found;
  const std::string home = home_folder();
  for (const PackageManager& manager : package_managers) {
    for (const auto word : split(manager.variables, ' ')) {
      const std::string name(word);
      if (const auto value = variable(name.c_str()); !value.empty())
        inside.variables[name] = note_urls(std::string(value), manager.name, found);
    }
    for (const auto file : split(manager.files, ' ')) {
      const std::string path = normal_path(file, home);
      if (!is_present(path)) continue;
      std::string kept = keep_keys(read_text(path).value_or(""), manager, found);
      if (!kept.empty() && !file.starts_with('/')) inside.files[path] = std::move(kept);
    }
  }
  return found;
}

}  // namespace tenon::sandbox
