// What the server says of itself.
#include "methods/methods.hpp"

namespace tenon::mcp {
namespace {

rpc::Outcome introduction(const Job& job) {
  // Claude Code keeps no more.
  host::AgentsMdRequest wanted{.budget = 4096, .tools = false, .verbs = false};
  TENON_TRY_RPC(guide, job.link().use(host::agents_md, wanted, job.rights().options));
  // A client can read the project's files itself, but not what the modules have to say.
  if (std::ranges::any_of(guide.sections, &host::Section::dropped)) {
    wanted.project_files = false;
    guide = job.link().use(host::agents_md, wanted, job.rights().options).value_or(guide);
  }
  const Json changing{{"listChanged", true}};
  return Json{{"instructions", std::move(guide.text)},
              {"capabilities",
               {{"tools", changing},
                {"prompts", changing},
                {"resources", {{"listChanged", true}, {"subscribe", true}}},
                {"completions", Json::object()},
                {"extensions", {{"io.modelcontextprotocol/skills", Json::object()}}},
                {"logging", Json::object()}}}};
}

}  // namespace

Json supported_revisions() {
  Json all = legacy_revisions;
  all.insert(all.begin(), modern_revision);
  return all;
}

rpc::Outcome discover(Endpoint& /*endpoint*/, Job& job) {
  auto result = introduction(job);
  if (result) (*result)["supportedVersions"] = supported_revisions();
  return result;
}

rpc::Outcome initialize(Endpoint& endpoint, Job& job) {
  const Exchange& asked = job.asked();
  auto result = introduction(job);
  if (!result) return result;
  const auto added =
      endpoint.listeners.add(asked.peer->listener, asked.rights, {"tools", "prompts", "resources"});
  if (!added) return as_fault(added.error());
  result->update({{"protocolVersion", asked.terms.revision}, {"serverInfo", server_identity()}});
  return result;
}

rpc::Outcome acknowledge(Endpoint& /*endpoint*/, Job& /*job*/) {
  return Json::object();
}

}  // namespace tenon::mcp
