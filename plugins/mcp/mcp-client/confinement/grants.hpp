// What the user has allowed a confined server since it was set up, at a question or with `mcp allow`.
#pragma once

#include "common/mcp_settings.hpp"

namespace tenon::mcp {

class Grants {
 public:
  /// They belong to the server's name and to its module or command, so no other server inherits them.
  Grants(const Instance& instance, const std::string& name, const ServerEntry& entry);

  Permissions read() const;
  Result<> add(const Permissions& more) const;
  Result<> forget() const;
  /// Where the server keeps its home and its packages.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

void add_to(Permissions& permissions, const Permissions& more);

}  // namespace tenon::mcp
