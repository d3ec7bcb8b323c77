// Turns a response's bytes into UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace tenon::fetching {

/// The charset is that of a byte order mark, else of the header, else of the markup's own declaration. With
/// none it is UTF-8, or Windows-1252 where the bytes are not that.
std::string decode_body(std::string body, std::string_view content_type, bool is_markup);

}  // namespace tenon::fetching
