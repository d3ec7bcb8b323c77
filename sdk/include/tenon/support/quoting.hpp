// Text as one word of a shell command.
#pragma once

#include "tenon/support/text.hpp"

namespace tenon {

inline std::string in_single_quotes(std::string_view text) {
  return concat('\'', join(split(text, '\''), "'\\''"), '\'');
}

/// Without quotes where it needs none, for a command that a person reads.
inline std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:./@";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  return in_single_quotes(text);
}

}  // namespace tenon
