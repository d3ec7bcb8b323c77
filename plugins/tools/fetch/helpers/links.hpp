// Makes a page's links absolute, by RFC 3986.
#pragma once

#include <array>

#include "tenon/support/text.hpp"

namespace tenon::fetching {

inline std::string without_dot_segments(std::string_view path) {
  std::vector<std::string_view> kept;
  const auto segments = split(path.substr(1), '/');
  for (const auto segment : segments) {
    if (segment == ".." && !kept.empty()) kept.pop_back();
    if (segment != "." && segment != "..") kept.push_back(segment);
  }
  if (segments.back() == "." || segments.back() == "..") kept.emplace_back();
  return '/' + join(kept, "/");
}

/// `base` is an http or https URL. It is empty for a link that leads to no page or mail address.
inline std::string absolute_link(std::string_view base, std::string_view written) {
  std::string link;
  for (const char letter : trim(written)) {
    // These would end a link in Markdown.
    const auto which = std::string_view(" ()<>").find(letter);
    if (which != std::string_view::npos) link += std::array{"%20", "%28", "%29", "%3C", "%3E"}.at(which);
    if (which == std::string_view::npos && static_cast<unsigned char>(letter) >= ' ') link += letter;
  }
  if (const auto end = link.find_first_of(":/?#"); end != std::string::npos && link[end] == ':')
    return has(std::array{"http", "https", "mailto", "tel"}, lower_case(link.substr(0, end))) ? link : "";
  base = base.substr(0, base.find('#'));
  if (link.starts_with("//")) return concat(base.substr(0, base.find("//")), link);
  if (link.empty() || link.starts_with('#')) return concat(base, link);
  base = base.substr(0, base.find('?'));
  if (link.starts_with('?')) return concat(base, link);
  const auto root = std::min(base.find('/', base.find("//") + 2), base.size());
  if (!link.starts_with('/'))
    link = concat(base.substr(root, std::max(base.rfind('/'), root) - root), '/', link);
  const auto end = std::min(link.find_first_of("?#"), link.size());
  return concat(base.substr(0, root), without_dot_segments(link.substr(0, end)), link.substr(end));
}

}  // namespace tenon::fetching
