#pragma once

#include "tenon/support/text.hpp"

namespace tenon {

inline std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;
       text.remove_prefix(at + from.size()))
    (replaced += text.substr(0, at)) += to;
  return replaced += text;
}

}  // namespace tenon
