// From the words after a verb to its input, by its schema. No I/O.
#pragma once

#include "cli/globals.hpp"
#include "schema/shape.hpp"

namespace tenon::runtime {

struct Arguments {
  Json values = Json(Json::value_t::object);
  /// The value of --input: JSON, @FILE or -.
  std::optional<std::string> input;
  /// Whether that is for the verb's own field `input`, rather than for its whole input.
  bool input_is_field = false;
};

/// Whether the words ask for help, whatever else is wrong with them.
bool asks_for_help(const Json& descriptor, Words words);

/// A global flag that the verb does not have itself goes to `globals`.
Result<Arguments> parse_arguments(const Json& descriptor, Words words, Globals& globals);

/// The verb's input, given what --input held. Flags win over it.
Result<Json> complete_input(Arguments arguments, Json given);

}  // namespace tenon::runtime
