// Each tool of a server as a tool and a verb, and its prompts, resources and instructions as Tenon's own.
#pragma once

#include <set>

#include "servers.hpp"
#include "tenon/module.hpp"

namespace tenon::mcp {

inline constexpr int instructions_priority = 160;

/// Its name, as it stands in those of its tools.
std::string word_for(const Server& server);
/// Whether a tool, verb or prompt of that name could be one of its own.
bool may_have(const Server& server, std::string_view name);
/// It warns of one that has failed. `taken` has the names that other servers use.
void mount_listed(const Link& link, Module& module, Server& server, std::set<std::string>& taken);

}  // namespace tenon::mcp
