// To ripgrep, a byte that is not UTF-8 is no character, so nothing matches it. A model sees it as U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace tenon::files {

/// A regular expression in which `.`, `\S`, a negated class and U+FFFD match such a byte too.
std::string matching_odd_bytes(std::string_view pattern);

/// The regular expression for just that text.
std::string as_expression(std::string_view literal);

}  // namespace tenon::files
