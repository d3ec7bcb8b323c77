// Where a bundle comes from: a file or a URL.
#pragma once

#include "format/reader.hpp"

namespace tenon::bundle {

bool is_url(std::string_view source);

/// What is stored and written to a lock file: an absolute path, or the URL without its user and password.
std::string recorded_source(const std::string& source, const fs::path& base);

/// A relative path starts at `base`. A URL is downloaded first, to a file that has no name.
Result<std::unique_ptr<Reader>> open_source(const Call& call, const std::string& source,
                                            const fs::path& base);

}  // namespace tenon::bundle
