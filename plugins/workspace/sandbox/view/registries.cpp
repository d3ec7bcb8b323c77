#include "registries.hpp"

#include "paths.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/url.hpp"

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
    {"npm",
     "npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS "
     "YARN_NPM_REGISTRY_SERVER",
     ".npmrc", "registry"},
    {"pip", "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST",
     ".config/pip/pip.conf .pip/pip.conf /etc/pip.conf", "index-url index_url trusted-host trusted_host"},
    {"uv", "UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL", ".config/uv/uv.toml /etc/uv/uv.toml",
     "url index name default explicit"},
    {"cargo", "", ".cargo/config.toml", "registry index replace-with default"},
    {"go", "GOPROXY GOSUMDB GOPRIVATE GONOSUMDB GONOPROXY", ".config/go/env",
     "goproxy gosumdb goprivate gonosumdb gonoproxy"},
}};

/// Where the user and password of the URL at the start of `rest` end, past its `://`. People type a password
/// as it is, with any sign in it.
std::size_t end_of_login(std::string_view rest) {
  rest = rest.substr(0, std::min(rest.find_first_of(" \t\""), rest.find("://")));
  const auto authority = rest.substr(0, rest.find('/'));
  const bool is_whole = url::parse_authority(authority.substr(authority.rfind('@') + 1)).has_value();
  return (is_whole ? authority.rfind('@') : rest.substr(0, rest.find('/', rest.find('@'))).rfind('@')) + 1;
}

/// Takes each URL's user and password out of `text`, and adds the URLs to `found`.
std::string note_urls(std::string text, const char* tool, std::vector<network::Registry>& found) {
  for (std::size_t mark = 0; (mark = text.find("://", mark)) != std::string::npos;) {
    const auto scheme = text.find_last_not_of("htps", mark - std::min<std::size_t>(mark, 1)) + 1;
    mark += 3;
    text.erase(mark, end_of_login(std::string_view(text).substr(mark)));
    if (scheme < mark)
      found.push_back({tool, text.substr(scheme, text.find_first_of("/ \t\"',|", mark) - scheme)});
  }
  return text;
}

bool is_wanted(std::string_view entry, const PackageManager& manager) {
  const std::string key = lower_case(trim(entry.substr(0, entry.find('='))));
  return contains(entry, "=") && !key.starts_with('#') && !key.starts_with(';') &&
         !key.ends_with("username") &&
         std::ranges::any_of(split(manager.keys, ' '), [&](auto end) { return key.ends_with(end); });
}

/// `name = { index = "...", token = "..." }` with only the wanted members, or "".
std::string keep_members(std::string_view line, const PackageManager& manager) {
  const auto open = line.find('{');
  if (open == std::string_view::npos || !line.ends_with('}') || line.starts_with('#')) return "";
  auto members = split(line.substr(open + 1, line.size() - open - 2), ',');
  std::erase_if(members, [&](std::string_view it) { return !is_wanted(it, manager) || contains(it, "{"); });
  return members.empty() ? "" : concat(line.substr(0, open + 1), join(members, ","), '}');
}

/// Of a file of `key = value` lines: its headings, and those keys with the lines that they go on in. In TOML
/// a value goes on while a list is open, and elsewhere in lines that are indented further.
std::string keep_keys(const std::string& text, bool is_toml, const PackageManager& manager,
                      std::vector<network::Registry>& found) {
  std::string kept;
  bool any = false;
  bool wanted = false;
  std::ptrdiff_t open_lists = 0;
  std::size_t key_indent = std::string::npos;
  for (const auto whole : split(text, '\n')) {
    const auto line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const auto indent = whole.find_first_not_of(" \t");
    const bool goes_on =
        is_toml ? open_lists > 0 : indent > key_indent && std::string_view(manager.name) == "pip";
    open_lists += std::ranges::count(line, '[') - std::ranges::count(line, ']');
    if (!goes_on) {
      wanted = is_wanted(line, manager);
      key_indent = contains(line, "=") ? indent : std::string::npos;
    }
    const std::string part = wanted    ? std::string(trim(whole, "\r"))
                             : goes_on ? ""
                                       : keep_members(line, manager);
    if (!part.empty()) kept += note_urls(part, manager.name, found) + '\n';
    if (part.empty() && !goes_on && line.starts_with('[')) kept += concat(line, '\n');
    any |= !part.empty();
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
      if (const char* value = std::getenv(name.c_str()))
        inside.variables[name] = note_urls(value, manager.name, found);
    }
    for (const auto file : split(manager.files, ' ')) {
      const std::string path = normal_path(file, home);
      if (!is_present(path)) continue;
      std::string kept = keep_keys(read_text(path).value_or(""), file.ends_with(".toml"), manager, found);
      if (!kept.empty() && !file.starts_with('/')) inside.files[path] = std::move(kept);
    }
  }
  return found;
}

std::vector<network::Registry> registries_of_project(const std::filesystem::path& root) {
  std::vector<network::Registry> found;
  for (const char* name : {".npmrc", ".yarnrc.yml", "uv.toml", ".cargo/config.toml"}) {
    if (std::error_code absent; std::filesystem::is_regular_file(root / name, absent))
      note_urls(read_text(root / name, 64 << 10).value_or(""), name, found);
  }
  return found;
}

}  // namespace tenon::sandbox
