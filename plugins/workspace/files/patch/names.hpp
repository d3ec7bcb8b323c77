// The file names in a diff's headers.
#pragma once

#include "patch/patch.hpp"

namespace tenon::files {

/// A name that may be in C's quotes. Without them, it ends at a tab.
std::string header_name(std::string_view text);

/// The one name in what follows `diff --git`. There is none where the two sides differ.
std::optional<std::string> git_header_name(std::string_view text);

/// Whether what follows `---` or `+++` is /dev/null or `path`, with or without a prefix.
bool may_name(std::string_view header, std::string_view path);

/// Sets the verb and the paths from what follows `---` and `+++`, once the hunks are read.
void name_plain_diff(FilePatch& patch, std::string_view old_header, std::string_view new_header);

}  // namespace tenon::files
