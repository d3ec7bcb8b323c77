// Turns a typed function into a handler and the typed part of a descriptor. A handler is one of
//
//   tenon::Result<Output> handle(const Input&, tenon::Call&);
//   void handle(const Input&, tenon::Pending);   // finishes later
//
// Input is a struct with `fields`, or Json. Output is whatever encode() takes, void or Reply.
#pragma once

#include <memory>
#include <type_traits>

#include "tenon/declaration.hpp"

namespace tenon::detail {

template <class Returned>
struct ValueIn {
  using Type = void;
};
template <class T>
struct ValueIn<Result<T>> {
  using Type = T;
};

template <class Function>
struct Signature : Signature<decltype(&Function::operator())> {};
template <class Returned, class Argument, class Context>
struct Signature<Returned (*)(Argument, Context)> {
  using Input = std::remove_cvref_t<Argument>;
  using Value = typename ValueIn<Returned>::Type;
  static constexpr bool deferred = std::same_as<std::remove_cvref_t<Context>, Pending>;
  static_assert(deferred || std::same_as<Returned, Result<Value>>, "A handler returns a tenon::Result.");
};
template <class Returned, class Lambda, class Argument, class Context>
struct Signature<Returned (Lambda::*)(Argument, Context) const> : Signature<Returned (*)(Argument, Context)> {
};

template <class Function>
using ValueOf = typename Signature<Function>::Value;

inline Result<Json> parse_input(const tenon_request& request) {
  if (request.input.json.size == 0) return Json(Json::value_t::object);
  return parse_json(from_abi(request.input.json));
}

template <class Input>
Result<Input> decode_input(const tenon_request& request) {
  TENON_TRY(json, parse_input(request));
  return decode<Input>(std::move(json));
}

inline Pending make_pending(Instance& instance, tenon_call id, const tenon_request& request) {
  return {new Call(instance, id, request), [](Call* call) {
            call->finish(Error{Code::internal, "the handler dropped the call without a result",
                               "Report this to the module's author."});
            delete call;
          }};
}

template <class Function>
void run_handler(const Function& function, const Declared& declared, Instance& instance, tenon_call id,
                 const tenon_request& request) {
  using Traits = Signature<Function>;
  const auto run = [&](Call& call, auto& context) {
    try {
      auto input = decode_input<typename Traits::Input>(request);
      if (!input) return call.finish(std::move(input.error()));
      if constexpr (Traits::deferred) {
        function(std::move(*input), Pending(context));
      } else {
        auto outcome = function(std::move(*input), context);
        if constexpr (!std::is_void_v<typename Traits::Value>) {
          if (outcome && call.wants_text() && declared.render) call.attach(declared.render(&*outcome));
        }
        call.finish(std::move(outcome));
      }
    } catch (...) {
      Error error = current_error();
      error.hint = concat("Report this to the author of module '", instance.name(), "'.");
      call.finish(std::move(error));
    }
  };
  if constexpr (Traits::deferred) {
    const Pending pending = make_pending(instance, id, request);
    run(*pending, pending);
  } else {
    Call call(instance, id, request);
    run(call, call);
  }
}

inline void add_flag_rules(Json& verb, const FieldRules& rules) {
  if (rules.positional) verb["positionals"].push_back(rules.name);
  if (rules.short_flag != 0) verb["shortFlags"][std::string(1, rules.short_flag)] = rules.name;
}

template <class Input, class Value>
void add_types(Declared& declared) {
  if (!declared.descriptor.contains("inputSchema")) {
    declared.descriptor["inputSchema"] =
        std::same_as<Input, Json> ? typed_schema("object") : schema_of<Input>();
  }
  if constexpr (Record<Input>) {
    for_each_field<Input>([&](const auto& field) { add_flag_rules(declared.verb_only, field.rules); });
  }
  const auto add_column = [&](const auto& field) {
    declared.verb_only["columns"].push_back(field.rules.name);
  };
  if constexpr (Record<Value>) {
    if ((declared.kind != "verb" || !declared.tool_name.empty()) &&
        !declared.tool_only.contains("outputSchema")) {
      declared.tool_only["outputSchema"] = schema_of<Value>(Direction::output);
    }
    for_each_field<Value>(add_column);
  } else if constexpr (is_a<Value, std::vector>) {
    if constexpr (Record<typename Value::value_type>) for_each_field<typename Value::value_type>(add_column);
  }
}

}  // namespace tenon::detail
