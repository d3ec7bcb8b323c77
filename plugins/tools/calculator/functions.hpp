// The operations, each on numbers that are already computed.
#pragma once

#include <vector>

#include "number.hpp"

namespace tenon::calculator {

using Numbers = std::vector<Number>;

/// `precision` is in bits, for what cannot be exact.
Result<Number> apply_operator(char symbol, const Number& left, const Number& right, std::size_t precision);
Result<Number> apply_function(const std::string& name, const Numbers& arguments, std::size_t precision);

}  // namespace tenon::calculator
