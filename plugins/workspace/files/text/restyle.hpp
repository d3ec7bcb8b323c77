// Gives new text the habits of the bytes that it replaces.
#pragma once

#include "text/document.hpp"

namespace tenon::files {

/// `fresh`, in place of `old`. A line that is in both keeps its bytes and its ending. Another takes the
/// ending of the old line in its place, or else `ending`; a CRLF in `fresh` stays. Each U+FFFD becomes the
/// byte that it stood for, and it is an error if that cannot be told.
Result<std::string> restyle(std::string_view old, std::string_view fresh, std::string_view ending);

/// The same for a whole file, which keeps its byte order mark and encoding too.
Result<std::string> in_old_style(std::string_view old, const std::string& content);

/// Whether it is more than UTF-8 with a few stray bytes. Parts of a word in GBK or Shift JIS happen to be
/// UTF-8, so each stretch beyond ASCII is judged as a whole.
bool is_in_another_encoding(std::string_view text);

/// Fails if a file in another encoding, such as Latin-1 or Shift JIS, has gained a character in UTF-8.
Result<> check_encoding_is_kept(std::string_view before, std::string_view after);

/// Fails if a text that is not UTF-8 has gained a real U+FFFD, as when a line is cut here and added there.
Result<> check_no_byte_is_lost(std::string_view before, std::string_view after);

}  // namespace tenon::files
