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

/// What has no operator() with two parameters is no handler. Checked says so.
template <class Function>
struct Signature {
  using Input = Nothing;
  using Value = void;
  static constexpr bool deferred = false;
  static constexpr bool takes_call = false;
  static constexpr bool gives_result = true;
};
template <class Function>
  requires requires { &Function::operator(); }
struct Signature<Function> : Signature<decltype(&Function::operator())> {};
template <class Returned, class Argument, class Context>
struct Signature<Returned (*)(Argument, Context)> {
  using Input = std::remove_cvref_t<Argument>;
  using Value = typename ValueIn<Returned>::Type;
  static constexpr bool deferred = std::same_as<std::remove_cvref_t<Context>, Pending>;
  static constexpr bool takes_call = deferred || std::convertible_to<Call&, Context>;
  static constexpr bool gives_result = deferred || std::same_as<Returned, Result<Value>>;
};
template <class Returned, class Lambda, class Argument, class Context>
struct Signature<Returned (Lambda::*)(Argument, Context) const> : Signature<Returned (*)(Argument, Context)> {
};

template <class Function>
using ValueOf = typename Signature<Function>::Value;

template <bool needs_names, int depth>
constexpr auto formless_in_fields(const std::tuple<>* /*none*/) {
  return std::type_identity<void>();
}
template <bool needs_names, int depth, class First, class... Rest>
constexpr auto formless_in_fields(const std::tuple<First, Rest...>* fields);

/// The first part of T that has no JSON form, or void. `depth` ends the search in a type that holds itself.
/// An enum without names can be written, as its number, but neither read nor put into a schema.
template <class T, bool needs_names, int depth = 8>
constexpr auto formless_in() {
  using Found = std::type_identity<void>;
  if constexpr (std::is_enum_v<T> && !NamedEnum<T> && needs_names) {
    return std::type_identity<T>();
  } else if constexpr (depth == 0 || std::is_void_v<T> || std::is_arithmetic_v<T> || NamedEnum<T> ||
                       std::same_as<T, std::string> || std::same_as<T, Json> || std::same_as<T, Reply>) {
    return Found();
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::vector>) {
    return formless_in<typename T::value_type, needs_names, depth - 1>();
  } else if constexpr (is_a<T, std::map>) {
    return formless_in<typename T::mapped_type, needs_names, depth - 1>();
  } else if constexpr (Record<T>) {
    return formless_in_fields<needs_names, depth - 1>(static_cast<decltype(T::fields)*>(nullptr));
  } else {
    return std::conditional_t<std::constructible_from<Json, T>, Found, std::type_identity<T>>();
  }
}

template <bool needs_names, int depth, class First, class... Rest>
constexpr auto formless_in_fields(const std::tuple<First, Rest...>* /*fields*/) {
  using Found = decltype(formless_in<typename First::Type, needs_names, depth>());
  if constexpr (std::is_void_v<typename Found::type>) {
    return formless_in_fields<needs_names, depth>(static_cast<const std::tuple<Rest...>*>(nullptr));
  } else {
    return Found();
  }
}

enum class Mistake : std::uint8_t { none, no_call, no_result, no_fields, no_names };

/// `described` says that it gets a schema.
template <class Function, bool described>
constexpr Mistake mistake_in() {
  using Traits = Signature<Function>;
  using InInput = typename decltype(formless_in<typename Traits::Input, true>())::type;
  using InValue = typename decltype(formless_in<typename Traits::Value,
                                                described && Record<typename Traits::Value>>())::type;
  using Formless = std::conditional_t<std::is_void_v<InInput>, InValue, InInput>;
  if (!Traits::takes_call) return Mistake::no_call;
  if (!Traits::gives_result) return Mistake::no_result;
  if (std::is_void_v<Formless>) return Mistake::none;
  return std::is_enum_v<Formless> ? Mistake::no_names : Mistake::no_fields;
}

/// Each mistake gives one sentence, and nothing else is compiled for such a handler.
template <Mistake mistake>
struct Checked : std::bool_constant<mistake == Mistake::none> {
  static_assert(mistake != Mistake::no_call, "A handler takes two parameters: (const Input&, tenon::Call&).");
  static_assert(mistake != Mistake::no_result, "A handler returns a tenon::Result.");
  static_assert(mistake != Mistake::no_fields,
                "A struct in this handler's input or result needs `static constexpr auto fields = "
                "tenon::fields(...)`.");
  static_assert(mistake != Mistake::no_names,
                "An enum in this handler's input or result needs `constexpr auto names_of(ENUM) { return "
                "std::array{...}; }` beside it.");
};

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
/// Of a service whose result is no struct. It is not checked, and serves to make types in other languages.
TENON_INLINE void add_result_schema(Declared& declared, Json schema, bool may_be_null);
/// For a verb alone, since MCP wants a tool's schema to be an object's.
TENON_INLINE void add_rows_schema(Declared& declared, Json schema);

template <class T, std::size_t... place>
void add_each([[maybe_unused]] Declared& declared, [[maybe_unused]] void (*add)(Declared&, const FieldRules&),
              std::index_sequence<place...> /*places*/) {
  (add(declared, std::get<place>(T::fields).rules), ...);
}

template <class Input, class Value>
[[gnu::cold]] void add_types(Declared& declared) {
  if constexpr (!Record<Value> && !std::is_void_v<Value> && !std::same_as<Value, Reply> &&
                std::is_void_v<typename decltype(formless_in<Value, true>())::type>) {
    if (declared.kind == "service")
      add_result_schema(declared, schema_of<Value>(Direction::output), is_a<Value, std::optional>);
  }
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
