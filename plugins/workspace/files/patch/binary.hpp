// Git's binary patches: zlib streams in base 85, which hold a whole file or a delta.
#pragma once

#include "patch/reader.hpp"

namespace tenon::files {

/// Reads what follows `GIT binary patch`.
Result<> read_binary_hunks(PatchReader& reader, FilePatch& patch);

/// The way back must give `bytes` again, which shows that the patch was made from them.
Result<std::string> apply_binary(std::string_view bytes, const std::vector<BinaryHunk>& hunks);

}  // namespace tenon::files
