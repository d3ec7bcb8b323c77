// Where resources come from: the workspace's virtual files, and contributions.
#pragma once

#include "protocol/catalog.hpp"

namespace tenon::mcp {

Result<bool> has_workspace(const Link& link);

/// Their paths in the agent's view. There are none without the workspace.
Result<std::vector<std::string>> virtual_files(const Link& link, const Rights& rights);
std::string uri_of_virtual_file(std::string_view path);
std::string_view media_type_of_file(std::string_view path);

using CallHandler = std::function<Result<Reply>(const Contributed&, const Json& input)>;

/// One item of a result's "contents".
Result<Json> resource_contents(const Link& link, const Rights& rights, const Catalog& catalog,
                               const std::string& uri, const CallHandler& call);

}  // namespace tenon::mcp
