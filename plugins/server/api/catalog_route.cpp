#include "common/digest.hpp"
#include "routes.hpp"

namespace tenon::api {
namespace {

Result<std::vector<Json>> descriptors_by_name(const Call& call, Kind kind) {
  TENON_TRY(descriptors, call.use(host::contributions, {std::string(name_of(kind))}));
  std::ranges::sort(descriptors, {}, [](const Json& it) { return text_of(it, "name"); });
  return std::move(descriptors);
}

Result<Reply> serve_catalog(const server::Request& request, Call& call) {
  TENON_TRY(catalog, catalog_for(call));
  std::string body = dump(encode(catalog));
  const std::string tag = concat('"', sha256_hex(body), '"');
  server::Response head{200, {{"etag", tag}, {"cache-control", "private, no-cache"}}};
  // A list of tags, or a weak one from a proxy, counts too.
  if (const auto known = request.header("if-none-match"); known == "*" || contains(known, tag))
    return server::reply({304, head.headers});
  head.headers["content-type"] = "application/json";
  return server::reply(head, std::move(body));
}

}  // namespace

Result<Catalog> catalog_for(const Call& call) {
  TENON_TRY(verbs, descriptors_by_name(call, Kind::verb));
  TENON_TRY(tools, descriptors_by_name(call, Kind::tool));
  return Catalog{TENON_VERSION, std::move(verbs), std::move(tools)};
}

void add_catalog_route(Module& module) {
  server::route(module, "GET /v1/catalog",
                {.description = "The verbs and tools that the caller may use, with an ETag",
                 .result_schema = schema_of<Catalog>(Direction::output)},
                serve_catalog);
}

}  // namespace tenon::api
