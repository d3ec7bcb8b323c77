// The extended attributes that a file's owner controls: access lists, the security label and the user's own.
#pragma once

#include <string>

namespace tenon::workspace {

/// As far as this user may.
void copy_attributes(std::string_view from, int to);

/// All of them as one word, which is the same for the same attributes.
std::string attributes_of(std::string_view path);
/// Gives `path` exactly the attributes in such a word. The cause of a failure is in errno.
bool set_attributes(std::string_view path, std::string_view word);

}  // namespace tenon::workspace
