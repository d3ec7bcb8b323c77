#include "paths.hpp"

#include <climits>

#include "tenon/support/file.hpp"

namespace tenon::sandbox {

bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (folder == "/" || path.size() == folder.size() || path[folder.size()] == '/');
}

bool lies_in_any(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return lies_in(path, folder); });
}

std::string normal_path(std::string_view path, std::string_view folder) {
  std::string normal = (std::filesystem::path(folder) / path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string parent_of(std::string_view path) {
  return std::string(path.substr(0, std::max<std::size_t>(1, path.rfind('/'))));
}

bool is_present(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

std::optional<std::string> resolve_outside(std::string_view path, const std::vector<std::string>& writable) {
  if (!path.starts_with('/')) return std::nullopt;
  std::string reached;
  std::string rest(path);
  std::array<char, PATH_MAX> target{};
  for (int links = 0; !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    if (name == ".." && !reached.empty()) reached.resize(reached.rfind('/'));
    if (name.empty() || name == "." || name == "..") continue;
    std::string next = concat(reached, '/', name);
    if (lies_in_any(next, writable)) return std::nullopt;
    const auto size = ::readlink(next.c_str(), target.data(), target.size());
    if (size > 0 ? ++links > 40 : errno != EINVAL) return std::nullopt;
    if (size > 0) {
      rest = concat(std::string_view(target.data(), static_cast<std::size_t>(size)), '/', rest);
      if (rest.starts_with('/')) reached.clear();
    } else {
      reached = std::move(next);
    }
  }
  return reached.empty() ? "/" : reached;
}

}  // namespace tenon::sandbox
