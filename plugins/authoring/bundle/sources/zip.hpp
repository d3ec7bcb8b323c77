// ZIP files, which is what an .mcpb is.
#pragma once

#include "format/document.hpp"

namespace tenon::bundle {

struct ZippedFile {
  std::string content;
  bool executable = false;
};
using ZippedFiles = std::map<std::string, ZippedFile>;

bool is_zip(const Descriptor& file);

/// Only regular files are taken, and no path may leave `folder`.
Result<> unzip(const Descriptor& file, const fs::path& folder, std::uint64_t most_bytes);

Result<std::string> zip(const ZippedFiles& files);

}  // namespace tenon::bundle
