// The tool `calculator`, which is the verb `calc`.
#include "tool.hpp"

#include "expression.hpp"
#include "tenon/support/process.hpp"

namespace tenon::calculator {
namespace {

constexpr std::size_t longest_expression = 100'000;

struct Question {
  std::string expression;
  std::uint32_t digits = 30;
  static constexpr auto fields =
      tenon::fields(field("expression", &Question::expression, "Such as (0.1 + 0.2) * 2^100 or sqrt(2)")
                        .positional()
                        .not_empty(),
                    field("digits", &Question::digits, "Significant digits of a result that must be rounded")
                        .range(1, 1000)
                        .defaulted());
};

struct Answer {
  std::string value;
  bool exact = true;
  std::optional<std::string> fraction;
  static constexpr auto fields = tenon::fields(
      field("value", &Answer::value, "In decimal"), field("exact", &Answer::exact, "Nothing was rounded"),
      field("fraction", &Answer::fraction, "The exact value, where its decimals never end"));
};

/// Digits count only if they stay the same under twice the precision. That also tells sin(pi) from a number
/// that is merely small.
Result<Answer> vouched_answer(const Question& question, const Number& first, std::size_t precision,
                              const std::function<Result<>()>& proceed) {
  constexpr std::size_t highest_precision = 1 << 15;
  for (mpq_class coarse = first.value; precision <= highest_precision; precision *= 2) {
    TENON_TRY(fine, evaluate(question.expression, 2 * precision, proceed));
    const mpq_class change = abs(fine.value - coarse);
    // Two zeros may both have lost a small term to a large one.
    const bool last = 2 * precision > highest_precision;
    if (sgn(fine.value) == 0 ? last : (change << (4UL * question.digits)) <= abs(fine.value))
      return Answer{rounded_text(fine.value, question.digits), false};
    if (last && (abs(fine.value) << (precision / 4)) < 1) return Answer{"0", false};
    coarse = fine.value;
  }
  return fail(Code::validation, "it has no value that can be computed, as at a pole or a division by zero",
              "Look for a divisor that is zero, or the tangent of a right angle.");
}

Result<Answer> calculate(const Question& question, Call& call) {
  if (question.expression.size() > longest_expression)
    return fail(Code::validation, "the expression is longer than 100,000 bytes", "Compute it in parts.");
  // MPFR keeps constants for each thread, and this one is the host's.
  const std::unique_ptr<Call, void (*)(Call*)> tidy(&call, [](Call*) { mpfr_free_cache(); });
  const Deadline deadline(std::chrono::seconds(10));
  const std::function<Result<>()> proceed = [&]() -> Result<> {
    if (deadline.passed())
      return fail(Code::validation, "it takes more than ten seconds", "Compute it in parts.");
    return call.proceed();
  };
  const std::size_t precision = (4 * std::size_t{question.digits}) + 192;
  TENON_TRY(number, evaluate(question.expression, precision, proceed));
  if (!number.exact) return vouched_answer(question, number, precision, proceed);
  if (auto text = exact_text(number.value)) return Answer{std::move(*text)};
  Answer answer{rounded_text(number.value, question.digits), false};
  if (number.bits() <= 256) answer.fraction = number.value.get_str();
  return answer;
}

}  // namespace

void add_tool(Module& module) {
  module
      .verb("calc",
            "Compute exactly, with decimals and big integers: + - * / // % ^ !, pi, e, sqrt, round(x, "
            "places), floor, "
            "ceil, abs, min, max, sum, mean, gcd, lcm, comb, exp, ln, log10, log(x, base), sin and its kin "
            "in radians",
            calculate)
      .tool_name("calculator")
      .audience(Audience::all)
      .read_only()
      .render([](const Answer& answer) { return answer.value + '\n'; });
}

}  // namespace tenon::calculator
