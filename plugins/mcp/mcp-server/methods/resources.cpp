#include "methods/methods.hpp"
#include "methods/resource_sources.hpp"

namespace tenon::mcp {
namespace {

std::vector<Json> contributed_resources(const Catalog& catalog, bool templates) {
  std::vector<Json> listed;
  for (const ServedResource& served : catalog.resources) {
    if (served.is_template() != templates) continue;
    listed.push_back({{templates ? "uriTemplate" : "uri", served.resource.uri},
                      {"name", served.name},
                      {"description", served.resource.description},
                      {"mimeType", served.resource.mime_type}});
  }
  return listed;
}

}  // namespace

rpc::Outcome list_resources(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  TENON_TRY_RPC(files, virtual_files(job.link(), job.rights()));
  auto listed = contributed_resources(*catalog, false);
  for (const auto& path : files) {
    listed.push_back({{"uri", uri_of_virtual_file(path)},
                      {"name", path.substr(1)},
                      {"description", concat("The virtual file ", path)},
                      {"mimeType", media_type_of_file(path)}});
  }
  endpoint.listeners.note_virtual_files(std::move(files));
  return page_of(job, "resources", std::move(listed));
}

rpc::Outcome list_resource_templates(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  return page_of(job, "resourceTemplates", contributed_resources(*catalog, true));
}

rpc::Outcome read_resource(Endpoint& endpoint, Job& job) {
  TENON_TRY_RPC(catalog, endpoint.catalogs.of(job.rights()));
  const std::string uri(text_of(job.asked().request.params, "uri"));
  auto contents = resource_contents(
      job.link(), job.rights(), *catalog, uri,
      [&](const Contributed& source, const Json& input) { return job.call(source, input).parse(); });
  if (!contents && contents.error().code == Code::not_found && uri.starts_with(skill_scheme))
    contents = skill_contents(job, uri);
  if (contents) return Json{{"contents", Json::array({std::move(*contents)})}};
  if (auto lack = job.lack()) return tl::unexpected(std::move(*lack));
  auto fault = as_fault(contents.error());
  fault.value().data["uri"] = uri;
  if (contents.error().code == Code::not_found && !job.asked().terms.is_modern())
    fault.value().code = legacy_resource_not_found;
  return fault;
}

}  // namespace tenon::mcp
