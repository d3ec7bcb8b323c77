// Makes an archive in memory. The same entries give the same bytes.
#pragma once

#include <string>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::bundle {

struct Packed {
  std::string name;
  std::string_view content;
  bool executable = false;
};

enum class Packing : std::uint8_t { tar_gz, zip };

Result<std::string> pack_entries(const std::vector<Packed>& entries, Packing packing);

}  // namespace tenon::bundle
