// Where a bundle, a plugin or a source is, as it is typed and as it is stored.
#pragma once

#include "format/document.hpp"

namespace tenon::bundle {

bool is_url(std::string_view source);

/// What is stored and written to a lock file: an absolute path, or the URL without its user and password.
std::string recorded_source(const std::string& source, const fs::path& base);

/// REPOSITORY[#REF[:FOLDER]]
struct GitPlace {
  std::string repository;
  std::string ref;
  std::string folder;

  /// Nothing for a file, a folder, or a URL that is to be downloaded. A relative path starts at `base`.
  static std::optional<GitPlace> parse(std::string_view source, const fs::path& base);
  std::string text() const { return concat(repository, '#', ref, folder.empty() ? "" : ":", folder); }
};

}  // namespace tenon::bundle
