#include "sources/location.hpp"

namespace tenon::bundle {
namespace {

bool is_http(std::string_view source) {
  return lower_case(source.substr(0, 4)) == "http" && is_url(source);
}

/// As git takes USER@HOST:PATH.
bool is_ssh_path(std::string_view source) {
  return source.find('@') < source.find(':') && source.find(':') < source.find('/') && contains(source, ":");
}

std::string without_user(std::string url) {
  const auto start = url.find("://") + 3;
  const auto authority = std::string_view(url).substr(start, url.find_first_of("/?#", start) - start);
  // For ssh the user is no secret, and is needed.
  const bool is_secret = is_http(url) || url.starts_with("git+http");
  if (const auto at = authority.rfind('@'); is_secret && at != std::string_view::npos)
    url.erase(start, at + 1);
  return url;
}

/// https://github.com/OWNER/NAME, perhaps with /tree/REF/FOLDER as a browser shows it.
std::optional<GitPlace> on_a_forge(std::string_view url) {
  auto parts = split(trim(url, "/"), '/');
  std::erase(parts, "-");
  if (parts.size() < 5 || !has(std::array{"github.com", "gitlab.com", "codeberg.org", "bitbucket.org"},
                               split(parts[2], '@').back()))
    return std::nullopt;
  if (parts.size() > 5 && (parts.size() < 7 || parts[5] != "tree")) return std::nullopt;
  const std::span all(parts);
  return GitPlace{join(all.first(5), "/"), parts.size() > 5 ? std::string(parts[6]) : "",
                  parts.size() > 7 ? join(all.subspan(7), "/") : ""};
}

}  // namespace

bool is_url(std::string_view source) {
  const auto end = source.find("://");
  return (end != std::string_view::npos && source.find('/') > end) || is_ssh_path(source);
}

std::string recorded_source(const std::string& source, const fs::path& base) {
  if (is_url(source)) return is_ssh_path(source) ? source : without_user(source);
  if (const auto place = GitPlace::parse(source, base)) return place->text();
  std::error_code ignored;
  const auto path = base / source;
  if (fs::is_directory(path, ignored)) return fs::canonical(path, ignored);
  return fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
}

std::optional<GitPlace> GitPlace::parse(std::string_view source, const fs::path& base) {
  const auto mark = source.find('#');
  const auto rest = mark == std::string_view::npos ? "" : source.substr(mark + 1);
  const auto colon = rest.find(':');
  GitPlace place{std::string(source.substr(0, mark)), std::string(rest.substr(0, colon)),
                 std::string(colon == std::string_view::npos ? "" : trim(rest.substr(colon + 1), "/"))};
  std::error_code absent;
  if (!is_url(place.repository)) {
    const fs::path folder = fs::canonical(base / place.repository, absent);
    const bool is_bare = fs::exists(folder / "HEAD", absent) && fs::exists(folder / "objects", absent);
    if (folder.empty() || fs::exists(base / source, absent) != (is_bare && mark == std::string_view::npos))
      return std::nullopt;
    place.repository = folder;
    return place;
  }
  if (place.repository.starts_with("git+"))
    return GitPlace{place.repository.substr(4), place.ref, place.folder};
  const auto ending = fs::path(trim(split(place.repository, '?').front(), "/")).extension();
  if (has(std::array{".tenon", ".mcpb", ".dxt", ".zip", ".json"}, ending.native())) return std::nullopt;
  if (!is_http(place.repository) || ending == ".git" || mark != std::string_view::npos) return place;
  return on_a_forge(place.repository);
}

}  // namespace tenon::bundle
