// Changes `mcpServers` in the text of a settings file. Its comments, order and layout stay.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {

/// `text` is an object in JSON with comments, and lacks that server.
std::string with_server(std::string text, const std::string& name, const Json& entry);
/// `text` has that server. With the last one, `mcpServers` goes too.
std::string without_server(std::string text, const std::string& name);

}  // namespace tenon::mcp
