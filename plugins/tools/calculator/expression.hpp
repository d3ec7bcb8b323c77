// Reads an expression and computes it, in one pass.
#pragma once

#include <functional>

#include "number.hpp"

namespace tenon::calculator {

/// `precision` is in bits, for what cannot be exact. An error from `proceed` ends it.
Result<Number> evaluate(std::string_view expression, std::size_t precision,
                        const std::function<Result<>()>& proceed);

}  // namespace tenon::calculator
