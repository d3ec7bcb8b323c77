// Puts Tenon's entry into the text of a client's settings. All else in it stays, also in that entry.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {

/// `key` names the table of servers. `file` is for messages, and its ending says whether the text is TOML or
/// JSON with comments.
Result<std::string> with_tenon(std::string text, const std::string& file, const std::string& key,
                               const Json& entry);

}  // namespace tenon::mcp
