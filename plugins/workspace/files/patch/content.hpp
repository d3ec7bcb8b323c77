// What a patch makes of one file's bytes.
#pragma once

#include "patch/patch.hpp"

namespace tenon::files {

/// A patch that spells out the file's own line endings is applied byte for byte, as git would. Any other is
/// applied to the plain text, and the file keeps its habits.
Result<std::string> patch_content(std::string_view bytes, const FilePatch& patch);

}  // namespace tenon::files
