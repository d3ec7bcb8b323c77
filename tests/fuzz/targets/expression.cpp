// An expression for the calculator.
#include "expression.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::calculator;
  const auto compute = [](std::string_view text) {
    return evaluate(text, 312, [steps = 0]() mutable -> tenon::Result<> {
      if (++steps < 200) return {};
      return tenon::fail(tenon::Code::timeout, "enough");
    });
  };
  const auto number = compute(input);
  if (!passed(number)) return;
  std::ignore = rounded_text(number->value, 30);
  const auto text = exact_text(number->value);
  if (!text || text->size() > 1000) return;
  const auto again = compute(*text);
  expect(again && again->value == number->value, "an exact result reads back as itself");
}
