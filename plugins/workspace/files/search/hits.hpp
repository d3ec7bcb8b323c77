// Reading what `rg --null --line-number --column --byte-offset` prints.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tenon::files {

struct FileHits {
  std::string_view path;
  std::string_view records;
  bool operator>(const FileHits& other) const { return path > other.path; }
};

struct Hit {
  std::size_t line = 0;
  std::uint64_t offset = 0;
  std::uint64_t column = 1;  ///< Of the first match, in bytes.
  bool matches = false;      ///< Otherwise it is context.
  std::string_view text;
};

std::vector<FileHits> hits_by_file(std::string_view output);
std::vector<Hit> hits_in(const FileHits& file);

}  // namespace tenon::files
