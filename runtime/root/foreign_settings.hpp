// The files in which a repository sets up other agents, as far as they mean something to Tenon: their MCP
// servers, and what they deny.
#pragma once

#include <filesystem>

#include "tenon/json.hpp"

namespace tenon::runtime {

struct ForeignSettings {
  std::filesystem::path file;
  std::string text;
  /// Shaped like a settings file of Tenon's.
  Json values = Json::object();
  /// Each part that does not apply, with the reason.
  std::vector<std::string> left_out{};
  bool is_broken = false;
};

/// No fault of theirs is an error, since they are not Tenon's to refuse. Of two servers of one name, the
/// first counts, and none that is among `taken`.
std::vector<ForeignSettings> read_foreign_settings(const std::filesystem::path& root,
                                                   const std::filesystem::path& home,
                                                   std::vector<std::string> taken);

}  // namespace tenon::runtime
