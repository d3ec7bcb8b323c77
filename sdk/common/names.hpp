// The form of a module's name.
#pragma once

#include <string_view>

namespace tenon {

/// What a module may be called. Such a name is also safe as a folder's.
inline bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name.front() >= 'a' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

}  // namespace tenon
