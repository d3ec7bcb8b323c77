#include "expression.hpp"

#include <charconv>

#include "functions.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::calculator {
namespace {

constexpr int deepest_nesting = 200;
/// The bits of all the numbers on the way. It bounds the time to about a second.
constexpr std::size_t most_work = 40 * most_bits;

// sum     = product {("+" | "-") product}
// product = signed {("*" | "/" | "//" | "%") signed}
// signed  = ("+" | "-") signed | atom ["!"] ["^" signed]
// atom    = number | "(" sum ")" | name ["(" sum {"," sum} ")"]
class Evaluator {
 public:
  Evaluator(std::string_view text, std::size_t precision, const std::function<Result<>()>& proceed)
      : rest_(text), precision_(precision), proceed_(proceed) {}

  Result<Number> whole() {
    TENON_TRY(result, sum());
    if (!take("") || !rest_.empty()) return fail(expected("an operator"));
    return std::move(result);
  }

 private:
  bool take(std::string_view word) {
    while (rest_.starts_with("\u00A0") || (!rest_.empty() && contains(" \t\r\n", rest_.substr(0, 1))))
      rest_.remove_prefix(utf8_character_size(rest_));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  bool take_minus() { return take("-") || take("−"); }

  std::string_view take_run(std::string_view letters) {
    const auto run = rest_.substr(0, rest_.find_first_not_of(letters));
    rest_.remove_prefix(run.size());
    return run;
  }

  Error expected(std::string_view what) const {
    return {Code::validation,
            concat("expected ", what,
                   rest_.empty() ? " at the end" : concat(" before '", utf8_prefix(rest_, 20), "'")),
            rest_.starts_with(',')
                ? "Write numbers with a decimal point, and without commas."
                : "The operators are + - * / // % ^ and !. Write each multiplication with *."};
  }

  Result<Number> counted(Result<Number> number) {
    TENON_CHECK(proceed_());
    if (number) work_ += number->bits();
    if (!number || work_ <= most_work) return number;
    return fail(Code::validation, "its numbers have more than 4,000,000 digits in all",
                "Compute it in parts.");
  }

  Result<Number> sum() {
    auto left = product();
    while (left) {
      const char symbol = take("+") ? '+' : take_minus() ? '-' : '\0';
      if (symbol == '\0') break;
      TENON_TRY(right, product());
      left = counted(apply_operator(symbol, *left, right, precision_));
    }
    return left;
  }

  char product_symbol() {
    if (take("*") || take("×") || take("·")) return '*';
    if (take("//")) return '\\';
    if (take("/") || take("÷")) return '/';
    return take("%") ? '%' : '\0';
  }

  Result<Number> product() {
    auto left = signed_power();
    while (left) {
      const char symbol = product_symbol();
      if (symbol == '\0') break;
      auto right = signed_power();
      if (!right && symbol == '%')
        right.error().hint += " % is the remainder: for a percentage, divide by 100.";
      TENON_CHECK(right);
      left = counted(apply_operator(symbol, *left, *right, precision_));
    }
    return left;
  }

  Result<Number> signed_power() {
    if (++depth_ > deepest_nesting)
      return fail(Code::validation, concat("it is nested more than ", deepest_nesting, " deep"),
                  "Compute it in parts.");
    const bool negative = take_minus();
    auto result = negative || take("+") ? signed_power() : power();
    if (result && negative) result->value = -result->value;
    --depth_;
    return result;
  }

  Result<Number> power() {
    TENON_TRY(given, atom());
    TENON_TRY(base, take("!") ? counted(apply_function("factorial", {given}, precision_)) : given);
    if (!take("^") && !take("**")) return std::move(base);
    TENON_TRY(exponent, signed_power());
    return counted(apply_operator('^', base, exponent, precision_));
  }

  Result<Number> atom() {
    if (take("(")) {
      TENON_TRY(inner, sum());
      if (!take(")")) return fail(expected("')'"));
      return std::move(inner);
    }
    if (take("π")) return apply_function("pi", {}, precision_);
    if (rest_.empty() || std::isalpha(static_cast<unsigned char>(rest_[0])) == 0) return counted(number());
    const auto name = lower_case(take_run("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
    Numbers arguments;
    if (take("(") && !take(")")) {
      for (bool more = true; more; more = take(",")) {
        TENON_TRY(argument, sum());
        arguments.push_back(std::move(argument));
      }
      if (!take(")")) return fail(expected("')'"));
    }
    return counted(apply_function(name, arguments, precision_));
  }

  std::string take_digits(std::string_view digits) {
    std::string run(take_run(concat(digits, '_')));
    std::erase(run, '_');
    return run;
  }

  Result<Number> number() {
    constexpr std::string_view decimal = "0123456789";
    mpz_class digits;
    for (const auto& [start, base] : {std::pair("0x", 16), std::pair("0o", 8), std::pair("0b", 2)}) {
      if (!take(start)) continue;
      if (digits.set_str(take_digits("0123456789abcdefABCDEF"), base) != 0)
        return fail(expected(concat("a number in base ", base)));
      return Number{mpq_class(digits)};
    }
    const std::string before = take_digits(decimal);
    const bool point = rest_.starts_with('.') && take(".");
    const std::string after = point ? take_digits(decimal) : "";
    if (digits.set_str(before + after, 10) != 0) return fail(expected("a number"));
    std::int32_t exponent = 0;
    if (rest_.starts_with('e') || rest_.starts_with('E')) {
      const char* start = rest_.data() + (rest_.substr(1).starts_with('+') ? 2 : 1);
      const auto [end, fault] = std::from_chars(start, rest_.data() + rest_.size(), exponent);
      if (fault == std::errc::result_out_of_range) return fail(too_large());
      if (fault == std::errc()) rest_.remove_prefix(end - rest_.data());
    }
    return scaled(digits, exponent - std::ssize(after));
  }

  std::string_view rest_;
  const std::size_t precision_;
  const std::function<Result<>()>& proceed_;
  int depth_ = 0;
  std::size_t work_ = 0;
};

}  // namespace

Result<Number> evaluate(std::string_view expression, std::size_t precision,
                        const std::function<Result<>()>& proceed) {
  return Evaluator(expression, precision, proceed).whole();
}

}  // namespace tenon::calculator
