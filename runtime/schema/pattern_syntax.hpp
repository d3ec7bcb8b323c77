// Rewrites what ECMA-262 and PCRE2 spell or mean differently.
#pragma once

#include <string>
#include <string_view>

namespace tenon::schema {

/// A malformed pattern stays malformed, for PCRE2 to report. With `unroll_plus`, `x+` becomes `xx*`:
/// PCRE2's parallel matcher keeps a state for each count of the former, and one for the latter.
std::string translate_pattern(std::string_view source, bool unroll_plus);

}  // namespace tenon::schema
