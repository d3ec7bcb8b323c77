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

template <class Function>
struct HandlerOf final : Handler {
  using Traits = Signature<Function>;

  explicit HandlerOf(Function given) : Handler(Traits::deferred), function(std::move(given)) {}

  void run(Json& json, [[maybe_unused]] const Declared& declared, Call& call,
           [[maybe_unused]] const Pending& pending) const override {
    typename Traits::Input input{};
    if (Mismatch mismatch; !decode_into(json, input, mismatch))
      return call.finish(mismatch.failure().value());
    if constexpr (Traits::deferred) {
      function(std::move(input), Pending(pending));
    } else {
      auto outcome = function(std::move(input), call);
      if constexpr (!std::is_void_v<typename Traits::Value>) {
        if (outcome && call.wants_text() && declared.render) call.attach(declared.render(&*outcome));
      }
      call.finish(std::move(outcome));
    }
  }

  Function function;
};

TENON_INLINE void run_handler(const Declared& declared, Instance& instance, tenon_call id,
                              const tenon_request& request);

TENON_INLINE void add_flag_rules(Declared& declared, const FieldRules& rules);
TENON_INLINE void add_column(Declared& declared, const FieldRules& rules);
/// Each keeps a schema that the author has given.
TENON_INLINE void add_input_schema(Declared& declared, Json schema);
TENON_INLINE void add_output_schema(Declared& declared, Json schema);
/// For a verb alone, since MCP wants a tool's schema to be an object's.
TENON_INLINE void add_rows_schema(Declared& declared, Json schema);

template <class T, std::size_t... place>
void add_each([[maybe_unused]] Declared& declared, [[maybe_unused]] void (*add)(Declared&, const FieldRules&),
              std::index_sequence<place...> /*places*/) {
  (add(declared, std::get<place>(T::fields).rules), ...);
}

template <class Input, class Value>
[[gnu::cold]] void add_types(Declared& declared) {
  add_input_schema(declared, std::same_as<Input, Json> ? typed_schema("object") : schema_of<Input>());
  if constexpr (Record<Input>) add_each<Input>(declared, add_flag_rules, places_of<Input>);
  if constexpr (Record<Value>) {
    add_output_schema(declared, schema_of<Value>(Direction::output));
    add_each<Value>(declared, add_column, places_of<Value>);
  } else if constexpr (is_a<Value, std::vector>) {
    using Row = typename Value::value_type;
    if constexpr (Record<Row>) {
      add_rows_schema(declared, schema_of<Value>(Direction::output));
      add_each<Row>(declared, add_column, places_of<Row>);
    }
  }
}

}  // namespace tenon::detail

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/handler.ipp"
#endif
