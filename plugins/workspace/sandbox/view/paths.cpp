#include "paths.hpp"

#include "tenon/support/file.hpp"

namespace tenon::sandbox {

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

}  // namespace tenon::sandbox
