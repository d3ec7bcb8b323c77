// Makes a page's links absolute.
#pragma once

#include <array>

#include "common/uri_reference.hpp"

namespace tenon::fetching {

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
  const auto hash = std::min(link.find('#'), link.size());
  return resolve_reference(base.substr(0, base.find('#')), link.substr(0, hash)) + link.substr(hash);
}

}  // namespace tenon::fetching
