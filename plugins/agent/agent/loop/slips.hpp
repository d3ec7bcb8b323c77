// What models get wrong in plain ways. No I/O.
#pragma once

#include <functional>
#include <optional>

#include "tenon/contracts/model.hpp"

namespace tenon::agent {

/// The arguments as they were plainly meant. What fits the schema stays as it is, and so does what is in
/// doubt.
Json repaired(Json arguments, const Json& schema);

struct Unfinished {
  /// For the model.
  std::string remark;
  /// For the user, if the model keeps it up. Empty where its message may be an answer all the same.
  std::string cause;
};

/// For a message without a call.
std::optional<Unfinished> why_unfinished(std::string_view words, model::Stop stop,
                                         const std::function<bool(std::string_view)>& is_tool);

}  // namespace tenon::agent
