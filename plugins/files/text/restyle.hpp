// Gives new text the habits of the bytes that it replaces.
#pragma once

#include "text/document.hpp"

namespace tenon::files {

/// `fresh`, in place of `old`. A line that is in both keeps its bytes and its ending. Another takes the
/// ending of the old line in its place, or else `ending`; a CRLF in `fresh` stays. Each U+FFFD becomes the
/// byte that it stood for, and it is an error if that cannot be told.
Result<std::string> restyle(std::string_view old, std::string_view fresh, std::string_view ending);

}  // namespace tenon::files
