// The requests that a client can make.
#pragma once

#include "protocol/endpoint.hpp"

namespace tenon::mcp {

rpc::Outcome discover(Endpoint& endpoint, Job& job);
rpc::Outcome initialize(Endpoint& endpoint, Job& job);
rpc::Outcome acknowledge(Endpoint& endpoint, Job& job);

rpc::Outcome list_tools(Endpoint& endpoint, Job& job);
rpc::Outcome call_tool(Endpoint& endpoint, Job& job);

rpc::Outcome list_prompts(Endpoint& endpoint, Job& job);
rpc::Outcome get_prompt(Endpoint& endpoint, Job& job);
rpc::Outcome complete(Endpoint& endpoint, Job& job);

rpc::Outcome list_resources(Endpoint& endpoint, Job& job);
rpc::Outcome list_resource_templates(Endpoint& endpoint, Job& job);
rpc::Outcome read_resource(Endpoint& endpoint, Job& job);

rpc::Outcome list_skills(Endpoint& endpoint, Job& job);
rpc::Outcome get_skill(Endpoint& endpoint, Job& job);
inline constexpr std::string_view skill_scheme = "skill://";
/// As an item of the result of resources/read.
Result<Json> skill_contents(const Job& job, const std::string& uri);

rpc::Outcome subscribe(Endpoint& endpoint, Job& job);
rpc::Outcome unsubscribe(Endpoint& endpoint, Job& job);
/// The request stays open, without a thread, until it is cancelled.
void listen(Endpoint& endpoint, const std::shared_ptr<Exchange>& exchange);

Json supported_revisions();
/// The part of a list that the request's cursor asks for.
rpc::Outcome page_of(const Job& job, const char* name, std::vector<Json> items);
/// As a text, where the client's revision lacks that type of block.
Json block_for(const Terms& terms, Json block);

}  // namespace tenon::mcp
