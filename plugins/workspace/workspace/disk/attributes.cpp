#include "disk/attributes.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <map>

#include "disk/exact.hpp"
#include "tenon/support/base64.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view security_label = "security.selinux";

using Attributes = std::map<std::string, std::string>;

Attributes read_attributes(const Descriptor& entry) {
  const std::string path = path_of(entry);
  const auto size = entry ? ::listxattr(path.c_str(), nullptr, 0) : 0;
  if (size <= 0) return {};
  std::string names(size, '\0');
  names.resize(std::max<ssize_t>(0, ::listxattr(path.c_str(), names.data(), names.size())));
  std::string value(XATTR_SIZE_MAX, '\0');
  Attributes found;
  for (const auto listed : split(names, '\0')) {
    const std::string name(listed);
    if (!name.starts_with("user.") && !name.starts_with("system.posix_acl_") && name != security_label)
      continue;
    const auto length = ::getxattr(path.c_str(), name.c_str(), value.data(), value.size());
    if (length >= 0) found[name] = value.substr(0, length);
  }
  return found;
}

Attributes parse_attributes(std::string_view word) {
  Attributes parsed;
  const auto parts = split(word, ',');
  for (std::size_t i = 1; i < parts.size(); i += 2)
    parsed[from_base64(parts[i - 1]).value_or("")] = from_base64(parts[i]).value_or("");
  return parsed;
}

}  // namespace

void copy_attributes(std::string_view from, int to) {
  for (const auto& [name, value] : read_attributes(open_exact(from, O_PATH)))
    ::fsetxattr(to, name.c_str(), value.data(), value.size(), 0);
}

std::string attributes_of(std::string_view path) {
  std::string word;
  for (const auto& [name, value] : read_attributes(open_exact(path, O_PATH)))
    word += concat(base64(name), ',', base64(value), ',');
  return word;
}

bool set_attributes(std::string_view path, std::string_view word) {
  const Descriptor entry = open_exact(path, O_PATH);
  if (!entry) return false;
  const std::string opened = path_of(entry);
  const Attributes present = read_attributes(entry);
  const Attributes wanted = parse_attributes(word);
  for (const auto& [name, value] : present) {
    if (!wanted.contains(name) && name != security_label && ::removexattr(opened.c_str(), name.c_str()) != 0)
      return false;
  }
  return std::ranges::all_of(wanted, [&](const auto& attribute) {
    const auto& [name, value] = attribute;
    // The system's policy may insist on a label of its own.
    return has(present, attribute) ||
           ::setxattr(opened.c_str(), name.c_str(), value.data(), value.size(), 0) == 0 ||
           name == security_label;
  });
}

}  // namespace tenon::workspace
