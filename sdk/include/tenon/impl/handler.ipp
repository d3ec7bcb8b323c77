// The bodies of handler.hpp.
#pragma once

#include "tenon/handler.hpp"

namespace tenon {

void detail::run_handler(const Declared& declared, Instance& instance, tenon_call id,
                         const tenon_request& request) {
  const auto run = [&](Call& call, const Pending& pending) {
    try {
      auto input = request.input.json.size == 0 ? Json(Json::value_t::object)
                                                : parse_json(from_abi(request.input.json));
      if (!input) return call.finish(std::move(input.error()));
      declared.handler->run(*input, declared, call, pending);
    } catch (...) {
      Error error = current_error();
      error.hint = concat("Report this to the author of module '", instance.name(), "'.");
      call.finish(std::move(error));
    }
  };
  if (!declared.handler->deferred) {
    Call call(instance, id, request);
    return run(call, nullptr);
  }
  const Pending pending(new Call(instance, id, request), [](Call* call) {
    call->finish(Error{Code::internal, "the handler dropped the call without a result",
                       "Report this to the module's author."});
    delete call;
  });
  run(*pending, pending);
}

void detail::add_flag_rules(Declared& declared, const FieldRules& rules) {
  Json& verb = declared.verb_only;
  if (rules.positional) verb["positionals"].push_back(rules.name);
  if (rules.short_flag != 0) verb["shortFlags"][std::string(1, rules.short_flag)] = rules.name;
}

void detail::add_column(Declared& declared, const FieldRules& rules) {
  declared.verb_only["columns"].push_back(rules.name);
}

void detail::add_input_schema(Declared& declared, Json schema) {
  if (!declared.descriptor.contains("inputSchema")) declared.descriptor["inputSchema"] = std::move(schema);
}

void detail::add_output_schema(Declared& declared, Json schema) {
  const bool is_verb_alone = declared.kind == "verb" && declared.tool_name.empty();
  Json& own = is_verb_alone ? declared.verb_only : declared.tool_only;
  if (!own.contains("outputSchema")) own["outputSchema"] = std::move(schema);
}

void detail::add_result_schema(Declared& declared, Json schema, bool may_be_null) {
  if (may_be_null && member(schema, "type").is_string())
    schema["type"] = Json::array({schema["type"], "null"});
  declared.tool_only["resultSchema"] = std::move(schema);
}

void detail::add_rows_schema(Declared& declared, Json schema) {
  declared.verb_only["outputSchema"] = std::move(schema);
}

}  // namespace tenon
