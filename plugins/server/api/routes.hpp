// What the module is gathered from, and what its routes share.
#pragma once

#include "tenon/contracts/api.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/support/number.hpp"

namespace tenon::api {

void add_catalog_route(Module& module);
void add_openapi_route(Module& module);
void add_dispatch_routes(Module& module);
void add_question_route(Module& module);
void add_run_routes(Module& module);
void add_events_route(Module& module);
void add_changes_route(Module& module);

/// What the caller may use, by name.
Result<Catalog> catalog_for(const Call& call);

/// An empty body is {}.
inline Result<Json> json_body(const Call& call) {
  return call.bytes().empty() ? Json::object() : parse_json(call.bytes(), "the request's body");
}

/// It refuses unknown members: a misspelt one would otherwise be dropped without a word.
template <class Body>
Result<Body> body_as(const Call& call) {
  TENON_TRY(json, json_body(call));
  static const Json schema = schema_of<Body>();
  const auto is_known = [](const auto& item) { return schema["properties"].contains(item.key()); };
  if (!json.is_object() || !std::ranges::all_of(json.items(), is_known))
    TENON_CHECK(call.use(host::validate, {schema, json}));
  return decode<Body>(std::move(json));
}

/// A count in the query or a header. An empty text is `otherwise`.
inline Result<std::uint32_t> count_in(std::string_view text, std::string_view name, std::uint32_t otherwise) {
  if (text.empty()) return otherwise;
  if (const auto count = parse_number<std::uint32_t>(text)) return *count;
  return fail(Code::validation, concat(name, ": expected a whole number, got '", text, "'"),
              "Correct that value.");
}

}  // namespace tenon::api
