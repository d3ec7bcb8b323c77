// What the verbs do with whole folders.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/replacing.hpp"
#include "common/temporary_folder.hpp"
#include "tenon/call.hpp"
#include "tenon/support/file.hpp"

namespace tenon::authoring {

namespace fs = std::filesystem;

/// The existing folder or script that the user named, canonical. Without a name, the folder that they started
/// in.
Result<fs::path> named_source(const Call& call, const std::optional<std::string>& name);

bool is_present(const fs::path& path);

/// The files and links below `folder`, relative to it and sorted. Links are not followed.
Result<std::vector<fs::path>> files_below(const fs::path& folder);

/// Replaces `to` by a rename, so that whoever has the old file open or mapped keeps it whole. A link stays
/// one.
Result<> copy_by_rename(const fs::path& from, const fs::path& to);

/// A manifest as JSON. The host judges what is in it.
Result<Json> read_manifest(const fs::path& folder);

}  // namespace tenon::authoring
