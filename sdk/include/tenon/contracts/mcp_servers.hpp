// What the module `mcp-client` makes of the setting `mcpServers`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::mcp {

/// Plain data, with the members of an entry in `mcpServers`. Such a server is always confined: see
/// docs/plugins.md.
inline constexpr std::string_view server_kind = "mcpServer";

/// `Result<std::vector<Mount>>(const MountQuery&, Call&)`: how `mcp list` reaches the client without
/// requiring it.
inline constexpr std::string_view mounts_kind = "mcpMounts";

/// `Result<std::vector<Trial>>(const TrialQuery&, Call&)`: how `bundle upgrade` learns what a new version's
/// servers say of their tools. They are tried only if one of the module's has run before, and are granted
/// nothing.
inline constexpr std::string_view trial_kind = "mcpTrial";

struct TrialQuery {
  std::string module;
  std::string folder;
  std::vector<Json> servers;
  static constexpr auto fields = tenon::fields(
      field("module", &TrialQuery::module), field("folder", &TrialQuery::folder, "The new version's"),
      field("servers", &TrialQuery::servers, "Its descriptors of the kind mcpServer"));
};

struct Trial {
  std::string server;
  std::map<std::string, std::string> before;
  std::map<std::string, std::string> after;
  std::optional<std::string> failure{};
  static constexpr auto fields =
      tenon::fields(field("server", &Trial::server), field("before", &Trial::before, "Descriptions, by tool"),
                    field("after", &Trial::after), field("failure", &Trial::failure));
};

struct MountQuery {
  bool refresh = false;
  std::optional<std::string> name;
  static constexpr auto fields =
      tenon::fields(field("refresh", &MountQuery::refresh, "Asks each server for its tools again"),
                    field("name", &MountQuery::name, "Only this server").positional());
};

struct Mount {
  std::string name;
  std::string state;
  std::string target;
  std::string revision;
  std::vector<std::string> tools;
  std::optional<std::string> reason;
  std::optional<std::string> hint;
  std::optional<std::string> confinement{};
  static constexpr auto fields = tenon::fields(
      field("name", &Mount::name), field("state", &Mount::state, "ready, failed or disabled"),
      field("target", &Mount::target, "Its program, or its URL without credentials"),
      field("revision", &Mount::revision), field("tools", &Mount::tools, "As the server names them"),
      field("reason", &Mount::reason), field("hint", &Mount::hint),
      field("confinement", &Mount::confinement, "Of a confined one: what it may do, and what is pinned"));
};

}  // namespace tenon::mcp
