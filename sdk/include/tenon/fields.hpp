// A struct lists its fields once. Its schema, decoder, encoder, flags and help derive from that list.
//
//   struct Greet {
//     std::string name;
//     std::optional<int> times;
//     static constexpr auto fields = tenon::fields(
//         tenon::field("name", &Greet::name, "Who to greet").positional(),
//         tenon::field("times", &Greet::times, "How often").range(1, 10));
//   };
//
// A field is required unless it is a std::optional, a bool or `.defaulted()`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

namespace tenon {

/// What is said of a field, apart from its type.
struct FieldRules {
  std::string_view name;
  std::string_view description;
  std::string_view pattern;
  std::string_view format;
  std::optional<double> minimum;
  std::optional<double> maximum;
  char short_flag = 0;
  bool positional = false;
  bool defaulted = false;
  bool not_empty = false;
};

template <class Owner, class Value>
struct Field {
  using Type = Value;
  Value Owner::* member;
  FieldRules rules;

  /// On the command line it may also be given without its flag. A list takes all remaining words.
  constexpr Field positional() const { return with(&FieldRules::positional, true); }
  constexpr Field short_flag(char letter) const { return with(&FieldRules::short_flag, letter); }
  /// It may be left out, and then keeps the member's initial value.
  constexpr Field defaulted() const { return with(&FieldRules::defaulted, true); }
  constexpr Field at_least(double least) const { return with(&FieldRules::minimum, std::optional(least)); }
  constexpr Field at_most(double most) const { return with(&FieldRules::maximum, std::optional(most)); }
  constexpr Field range(double least, double most) const { return at_least(least).at_most(most); }
  constexpr Field not_empty() const { return with(&FieldRules::not_empty, true); }
  constexpr Field pattern(std::string_view regex) const { return with(&FieldRules::pattern, regex); }
  /// It names a file: shells complete it, and a verb gets it absolute, after the caller's path rules.
  constexpr Field path() const { return format("path"); }
  /// JSON Schema's "format". The host checks "email", "date" and the like. Shells complete "tool-name" and
  /// "module-name".
  constexpr Field format(std::string_view name) const { return with(&FieldRules::format, name); }

 private:
  template <class Rule>
  constexpr Field with(Rule FieldRules::* rule, Rule value) const {
    Field changed = *this;
    changed.rules.*rule = value;
    return changed;
  }
};

template <class Owner, class Value>
constexpr Field<Owner, Value> field(std::string_view name, Value Owner::* member,
                                    std::string_view description = {}) {
  return {member, {.name = name, .description = description}};
}

template <class... Fields>
constexpr std::tuple<Fields...> fields(Fields... listed) {
  return {listed...};
}

template <class T>
concept Record = requires { std::tuple_size<std::remove_cv_t<decltype(T::fields)>>::value; };

namespace detail {

template <Record T>
inline constexpr auto places_of =
    std::make_index_sequence<std::tuple_size_v<std::remove_cv_t<decltype(T::fields)>>>();

template <class T, class Visitor, std::size_t... place>
constexpr void visit_fields([[maybe_unused]] Visitor& visit, std::index_sequence<place...> /*places*/) {
  (visit(std::get<place>(T::fields)), ...);
}

}  // namespace detail

template <Record T, class Visitor>
constexpr void for_each_field(Visitor&& visit) {
  detail::visit_fields<T>(visit, detail::places_of<T>);
}

/// The input of a handler that takes none.
struct Nothing {
  static constexpr auto fields = tenon::fields();
};

}  // namespace tenon
