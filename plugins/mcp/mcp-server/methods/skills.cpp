// MCP's extension for skills: SEP-2640.
#include "tenon/contracts/skills.hpp"

#include "methods/methods.hpp"
#include "methods/resource_sources.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::mcp {
namespace {

/// There are none where their module is off.
Result<std::vector<Json>> entries_at(const Job& job, std::string_view uri) {
  auto listed = job.link().use(skills::entries, {std::string(uri)}, job.rights().options);
  return listed || listed.error().code != Code::not_found ? listed : std::vector<Json>();
}

}  // namespace

rpc::Outcome list_skills(Endpoint& /*endpoint*/, Job& job) {
  TENON_TRY_RPC(listed, entries_at(job, ""));
  return page_of(job, "skills", std::move(listed));
}

rpc::Outcome get_skill(Endpoint& /*endpoint*/, Job& job) {
  const auto uri = text_of(job.asked().request.params, "uri");
  TENON_TRY_RPC(listed, entries_at(job, uri));
  if (uri.empty() || listed.empty())
    return rpc::refuse(rpc::invalid_params, concat("no skill has the URI ", uri));
  return Json{{"skill", std::move(listed.front())}};
}

Result<Json> skill_contents(const Job& job, const std::string& uri) {
  TENON_TRY(reply, job.link().call({.kind = "service",
                                    .name = std::string(skills::read_file.name),
                                    .input = encode(skills::Address{uri}),
                                    .options = job.rights().options}));
  if (is_utf8(reply.bytes))
    return Json{{"uri", uri}, {"mimeType", media_type_of_file(uri)}, {"text", reply.bytes}};
  return Json{{"uri", uri}, {"mimeType", "application/octet-stream"}, {"blob", base64(reply.bytes)}};
}

}  // namespace tenon::mcp
