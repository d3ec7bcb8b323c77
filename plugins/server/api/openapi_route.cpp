// OpenAPI 3.1, whose schemas are JSON Schema 2020-12, as Tenon's are.

#include "routes.hpp"
#include "tenon/support/url.hpp"

namespace tenon::api {
namespace {

Json json_content(Json schema) {
  return {{"application/json", {{"schema", std::move(schema)}}}};
}

/// A schema's own references start at its root, which within this document takes an $id.
Json embedded(Json schema, std::string_view name) {
  if (schema.is_object() && !schema.contains("$id") && contains(dump(schema), R"("$ref":"#)"))
    schema["$id"] = concat("urn:tenon:", url::encode(name));
  return schema;
}

Json operation_of(const Json& descriptor, const Json& body, const Json& result) {
  const auto name = concat(text_of(descriptor, "kind"), ' ', text_of(descriptor, "name"));
  const auto description = text_of(descriptor, "description");
  Json operation{{"operationId", name},
                 {"summary", description.substr(0, description.find('\n'))},
                 {"description", description},
                 {"tags", Json::array({text_of(descriptor, "module")})}};
  if (!body.is_null()) operation["requestBody"]["content"] = json_content(embedded(body, name + " input"));
  operation["responses"]["default"]["$ref"] = "#/components/responses/Error";
  Json& success = operation["responses"]["2XX"] = {{"description", "It was carried out"}};
  if (!result.is_null()) success["content"] = json_content(result);
  return operation;
}

void describe_route(Json& paths, const Json& route) {
  const auto words = split(text_of(route, "name"), ' ');
  if (words.size() != 2 || is_true(route, "unlisted")) return;
  Json operation = operation_of(route, member(route, "bodySchema"),
                                embedded(member(route, "resultSchema"), text_of(route, "name")));
  if (is_true(route, "open")) operation["security"] = Json::array();
  std::vector<std::string> segments;
  for (const auto segment : split(words[1], '/')) {
    const auto name = trim(segment, "{.}");
    segments.push_back(segment.starts_with('{') ? concat('{', name, '}') : std::string(segment));
    if (segment.starts_with('{'))
      operation["parameters"].push_back(
          {{"name", name}, {"in", "path"}, {"required", true}, {"schema", {{"type", "string"}}}});
  }
  paths[join(segments, "/")][lower_case(words[0])] = std::move(operation);
}

void describe_call(Json& paths, const Json& descriptor) {
  const auto kind = text_of(descriptor, "kind");
  const auto name = text_of(descriptor, "name");
  Json outcome{{"$ref", "#/components/schemas/Outcome"}};
  if (const Json& result = member(descriptor, "outputSchema"); !result.is_null())
    outcome["properties"]["result"] = embedded(result, concat(kind, ' ', name, " result"));
  std::string path = concat("/v1/", kind, 's');
  for (const auto word : split(name, ' ')) path += '/' + url::encode(word);
  paths[path]["post"] = operation_of(descriptor, member(descriptor, "inputSchema"), outcome);
}

Json shared_components() {
  const Json text{{"type", "string"}};
  const Json detail{
      {"description", "For programs: a fixed word, and a JSON pointer to the input at fault"},
      {"type", "object"},
      {"required", {"reason"}},
      {"properties",
       {{"reason", text}, {"field", text}, {"otherFields", {{"type", "array"}, {"items", text}}}}}};
  const Json error{
      {"type", "object"},
      {"required", {"code", "message", "hint"}},
      {"properties",
       {{"code", {{"enum", code_names}}}, {"message", text}, {"hint", text}, {"detail", detail}}}};
  Json components;
  components["schemas"]["Outcome"] = schema_of<Outcome>(Direction::output);
  components["responses"]["Error"] = {
      {"description", "The cause and the fix"},
      {"content",
       json_content({{"type", "object"}, {"required", {"error"}}, {"properties", {{"error", error}}}})}};
  components["securitySchemes"]["key"] = {{"type", "http"}, {"scheme", "bearer"}};
  return components;
}

Result<Reply> serve_openapi(const server::Request& /*request*/, Call& call) {
  TENON_TRY(catalog, catalog_for(call));
  TENON_TRY(routes, call.use(host::contributions, {std::string(server::route_kind)}));
  Json document{{"openapi", "3.1.0"},
                {"info", {{"title", "Tenon"}, {"version", catalog.version}}},
                {"security", Json::array({{{"key", Json::array()}}})},
                {"components", shared_components()}};
  for (const Json& route : routes) describe_route(document["paths"], route);
  for (const Json& verb : catalog.verbs) describe_call(document["paths"], verb);
  for (const Json& tool : catalog.tools) describe_call(document["paths"], tool);
  return server::json_reply(document);
}

}  // namespace

void add_openapi_route(Module& module) {
  server::route(module, "GET /openapi.json", {.description = "All that the caller may use, as OpenAPI 3.1"},
                serve_openapi);
}

}  // namespace tenon::api
