#include "functions.hpp"

#include <functional>
#include <map>
#include <ranges>

#include "tenon/support/text.hpp"

namespace tenon::calculator {
namespace {

/// Without the last bits of a rounded one, so that sqrt(2)^2 counts as an integer.
Number settled(Number number, std::size_t precision) {
  if (number.exact) return number;
  Real real(precision - 64);
  mpfr_set_q(real.get(), number.value.get_mpq_t(), MPFR_RNDN);
  mpfr_get_q(number.value.get_mpq_t(), real.get());
  return number;
}

mpz_class floor_of(const mpq_class& value) {
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), value.get_num_mpz_t(), value.get_den_mpz_t());
  return whole;
}

std::optional<Number> exact_root(const Number& base, const mpz_class& degree) {
  Number root{1, base.exact};
  const bool found = degree.fits_uint_p() &&
                     mpz_root(root.value.get_num_mpz_t(), base.value.get_num_mpz_t(), degree.get_ui()) != 0 &&
                     mpz_root(root.value.get_den_mpz_t(), base.value.get_den_mpz_t(), degree.get_ui()) != 0;
  return found ? std::optional(root) : std::nullopt;
}

Result<Number> power(const Number& base, const Number& exponent, std::size_t precision) {
  const bool exact = base.exact && exponent.exact;
  const mpz_class& times = exponent.value.get_num();
  const mpz_class& degree = exponent.value.get_den();
  if (sgn(base.value) == 0 && sgn(times) < 0) return fail(by_zero());
  if (sgn(base.value) == 0 || sgn(times) == 0 || base.value == 1)
    return Number{sgn(times) == 0 ? 1 : sgn(base.value), exact};
  if (sgn(base.value) < 0) {
    if (mpz_even_p(degree.get_mpz_t()) != 0)
      return fail(Code::validation, "that root of a negative number is not real",
                  "There are no complex numbers.");
    TENON_TRY(result, power({-base.value, base.exact}, exponent, precision));
    return Number{mpz_odd_p(times.get_mpz_t()) != 0 ? mpq_class(-result.value) : result.value, result.exact};
  }
  if (const auto root = exact ? exact_root(base, degree) : std::nullopt;
      root && abs(times) * (root->bits() - 1) <= most_bits) {
    Number result{1};
    mpz_pow_ui(result.value.get_num_mpz_t(), root->value.get_num_mpz_t(), times.get_ui());
    mpz_pow_ui(result.value.get_den_mpz_t(), root->value.get_den_mpz_t(), times.get_ui());
    if (sgn(times) < 0) result.value = 1 / result.value;
    if (result.bits() <= most_bits) return result;
  }
  // Such as 1.0001^100000, whose value is small and whose digits are many.
  Real result(precision);
  mpfr_clear_flags();
  mpfr_pow(result.get(), Real(base, precision).get(), Real(exponent, precision).get(), MPFR_RNDN);
  return result.to_number(false, "the power");
}

struct Function {
  std::size_t least = 1;
  std::size_t most = 1;
  std::function<Result<Number>(const std::string& name, const Numbers&, std::size_t precision)> apply;
};

constexpr std::size_t any_count = 10'000;

Function real_function(int (*compute)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return {1, 1, [compute](const std::string& name, const Numbers& given, std::size_t precision) {
            Real argument(given[0], precision);
            Real result(precision);
            mpfr_clear_flags();
            const bool unrounded = compute(result.get(), argument.get(), MPFR_RNDN) == 0;
            return result.to_number(unrounded && argument.is_lossless(), name);
          }};
}

Function constant(int (*compute)(mpfr_ptr, mpfr_rnd_t), int factor = 1) {
  return {0, 0, [=](const std::string& name, const Numbers& /*none*/, std::size_t precision) {
            Real result(precision);
            compute(result.get(), MPFR_RNDN);
            mpfr_mul_si(result.get(), result.get(), factor, MPFR_RNDN);
            return result.to_number(false, name);
          }};
}

int eulers_number(mpfr_ptr result, mpfr_rnd_t rounding) {
  mpfr_set_ui(result, 1, rounding);
  return mpfr_exp(result, result, rounding);
}

/// One whose result is as exact as its arguments.
template <class Compute>
Function rational_function(std::size_t least, std::size_t most, Compute compute) {
  return {least, most,
          [compute](const std::string&, const Numbers& given, std::size_t precision) -> Result<Number> {
            std::vector<mpq_class> values;
            for (const Number& number : given) values.push_back(settled(number, precision).value);
            TENON_TRY(value, Result<mpq_class>(compute(values)));
            return Number{value, std::ranges::all_of(given, &Number::exact)};
          }};
}

template <class Compute>
Function integer_function(std::size_t least, std::size_t most, Compute compute) {
  return {least, most,
          [compute](const std::string& name, const Numbers& given, std::size_t precision) -> Result<Number> {
            std::vector<mpz_class> values;
            for (const Number& number : given) {
              const Number whole = settled(number, precision);
              if (!whole.is_integer())
                return fail(Code::validation, concat(name, " takes integers"), "Round them first.");
              values.push_back(whole.value.get_num());
            }
            TENON_TRY(value, compute(values));
            return Number{mpq_class(value), std::ranges::all_of(given, &Number::exact)};
          }};
}

using Values = std::vector<mpq_class>;
using Integers = std::vector<mpz_class>;

Error not_negative(std::string_view name) {
  return {Code::validation, concat(name, " takes no negative number"), "Check its arguments."};
}

/// Halves go away from zero.
Result<mpq_class> round_to_places(const Values& given) {
  const mpq_class places = given.size() > 1 ? given[1] : mpq_class(0);
  if (places.get_den() != 1 || !places.get_num().fits_sint_p())
    return fail(Code::validation, "round takes a whole number of places", "Write round(x, 2).");
  TENON_TRY(unit, scaled(1, -places.get_num().get_si()));
  return mpq_class(sgn(given[0]) * floor_of((abs(given[0]) / unit.value) + mpq_class(1, 2)) * unit.value);
}

Result<mpq_class> sum_of(const Values& given) {
  Number sum;
  for (const mpq_class& value : given) {
    sum.value += value;
    if (sum.bits() > most_bits) return fail(too_large());
  }
  return sum.value;
}

Result<mpz_class> factorial_of(const Integers& given) {
  if (sgn(given[0]) < 0) return fail(not_negative("the factorial"));
  if (given[0] > most_digits / 2) return fail(too_large());
  mpz_class result;
  mpz_fac_ui(result.get_mpz_t(), given[0].get_ui());
  return result;
}

Result<mpz_class> binomial_of(const Integers& given) {
  if (sgn(given[0]) < 0 || sgn(given[1]) < 0) return fail(not_negative("comb"));
  if (given[1] > given[0]) return mpz_class(0);
  const mpz_class fewer = std::min(given[1], mpz_class(given[0] - given[1]));
  if (fewer * mpz_sizeinbase(given[0].get_mpz_t(), 2) > 20 * most_bits) return fail(too_large());
  mpz_class result;
  mpz_bin_ui(result.get_mpz_t(), given[0].get_mpz_t(), fewer.get_ui());
  return result;
}

Result<mpz_class> modular_power(const Integers& given) {
  constexpr std::size_t most_modular_bits = 16'384;
  if (sgn(given[1]) < 0 || sgn(given[2]) < 0) return fail(not_negative("powmod, after its base,"));
  if (sgn(given[2]) == 0) return fail(by_zero());
  if (mpz_sizeinbase(std::max(given[1], given[2]).get_mpz_t(), 2) > most_modular_bits)
    return fail(Code::validation, "powmod takes an exponent and a modulus of up to 16,384 bits",
                "Use smaller ones.");
  mpz_class result;
  mpz_powm(result.get_mpz_t(), given[0].get_mpz_t(), given[1].get_mpz_t(), given[2].get_mpz_t());
  return result;
}

Function folding(void (*combine)(mpz_ptr, mpz_srcptr, mpz_srcptr)) {
  return integer_function(2, any_count, [combine](const Integers& given) -> Result<mpz_class> {
    mpz_class result = given[0];
    for (const mpz_class& next : given) {
      combine(result.get_mpz_t(), result.get_mpz_t(), next.get_mpz_t());
      if (mpz_sizeinbase(result.get_mpz_t(), 2) > most_bits) return fail(too_large());
    }
    return result;
  });
}

Function with_operator(char symbol, const std::optional<mpq_class>& right = {}) {
  return {right ? 1U : 2U, right ? 1U : 2U,
          [=](const std::string&, const Numbers& given, std::size_t precision) {
            return apply_operator(symbol, given[0], right ? Number{*right} : given[1], precision);
          }};
}

Result<Number> logarithm(const std::string& /*name*/, const Numbers& given, std::size_t precision) {
  TENON_TRY(natural, apply_function("ln", {given[0]}, precision));
  if (given.size() == 1) return std::move(natural);
  TENON_TRY(of_base, apply_function("ln", {given[1]}, precision));
  return apply_operator('/', natural, of_base, precision);
}

Result<Number> angle_of(const std::string& name, const Numbers& given, std::size_t precision) {
  Real result(precision);
  mpfr_clear_flags();
  mpfr_atan2(result.get(), Real(given[0], precision).get(), Real(given[1], precision).get(), MPFR_RNDN);
  return result.to_number(false, name);
}

Result<Number> convert_angle(const std::string& name, const Numbers& given, std::size_t precision) {
  TENON_TRY(pi, apply_function("pi", {}, precision));
  return apply_operator(name == "radians" ? '*' : '/', given[0], {pi.value / 180, false}, precision);
}

std::map<std::string, Function> all_functions() {
  return {
      {"abs", rational_function(1, 1, [](const Values& it) { return mpq_class(abs(it[0])); })},
      {"acos", real_function(mpfr_acos)},
      {"acosh", real_function(mpfr_acosh)},
      {"asin", real_function(mpfr_asin)},
      {"asinh", real_function(mpfr_asinh)},
      {"atan", real_function(mpfr_atan)},
      {"atan2", {2, 2, angle_of}},
      {"atanh", real_function(mpfr_atanh)},
      {"cbrt", with_operator('^', mpq_class(1, 3))},
      {"ceil", rational_function(1, 1, [](const Values& it) { return mpq_class(-floor_of(-it[0])); })},
      {"comb", integer_function(2, 2, binomial_of)},
      {"cos", real_function(mpfr_cos)},
      {"cosh", real_function(mpfr_cosh)},
      {"degrees", {1, 1, convert_angle}},
      {"e", constant(eulers_number)},
      {"exp", real_function(mpfr_exp)},
      {"factorial", integer_function(1, 1, factorial_of)},
      {"floor", rational_function(1, 1, [](const Values& it) { return mpq_class(floor_of(it[0])); })},
      {"gcd", folding(mpz_gcd)},
      {"lcm", folding(mpz_lcm)},
      {"ln", real_function(mpfr_log)},
      {"log", {1, 2, logarithm}},
      {"log10", real_function(mpfr_log10)},
      {"log2", real_function(mpfr_log2)},
      {"max", rational_function(1, any_count, [](const Values& it) { return std::ranges::max(it); })},
      {"mean", rational_function(1, any_count,
                                 [](const Values& it) {
                                   return sum_of(it).map(
                                       [&](const mpq_class& sum) { return mpq_class(sum / it.size()); });
                                 })},
      {"min", rational_function(1, any_count, [](const Values& it) { return std::ranges::min(it); })},
      {"mod", with_operator('%')},
      {"pi", constant(mpfr_const_pi)},
      {"pow", with_operator('^')},
      {"powmod", integer_function(3, 3, modular_power)},
      {"radians", {1, 1, convert_angle}},
      {"round", rational_function(1, 2, round_to_places)},
      {"sign", rational_function(1, 1, [](const Values& it) { return mpq_class(sgn(it[0])); })},
      {"sin", real_function(mpfr_sin)},
      {"sinh", real_function(mpfr_sinh)},
      {"sqrt", with_operator('^', mpq_class(1, 2))},
      {"sum", rational_function(1, any_count, sum_of)},
      {"tan", real_function(mpfr_tan)},
      {"tanh", real_function(mpfr_tanh)},
      {"tau", constant(mpfr_const_pi, 2)},
      {"trunc", rational_function(
                    1, 1, [](const Values& it) { return mpq_class(sgn(it[0]) * floor_of(abs(it[0]))); })},
  };
}

/// A rounded number needs no more digits than it can vouch for.
Result<Number> within_bounds(Result<Number> number, std::size_t precision) {
  if (!number) return number;
  if (number->exact) return number->bits() > most_bits ? fail(too_large()) : number;
  Real real(precision);
  mpfr_clear_flags();
  mpfr_set_q(real.get(), number->value.get_mpq_t(), MPFR_RNDN);
  return real.to_number(false, "it");
}

Result<Number> unbounded(char symbol, const Number& left, const Number& right, std::size_t precision) {
  const bool exact = left.exact && right.exact;
  if (symbol == '^') return power(left, settled(right, precision), precision);
  if (symbol == '+') return Number{left.value + right.value, exact};
  if (symbol == '-') return Number{left.value - right.value, exact};
  if (symbol == '*') return Number{left.value * right.value, exact};
  if (sgn(right.value) == 0) return fail(by_zero());
  Number quotient{left.value / right.value, exact};
  if (symbol == '/') return quotient;
  const mpq_class whole(floor_of(settled(quotient, precision).value));
  return Number{symbol == '%' ? mpq_class(left.value - (whole * right.value)) : whole, exact};
}

}  // namespace

Result<Number> apply_operator(char symbol, const Number& left, const Number& right, std::size_t precision) {
  return within_bounds(unbounded(symbol, left, right, precision), precision);
}

Result<Number> apply_function(const std::string& name, const Numbers& arguments, std::size_t precision) {
  static const auto functions = all_functions();
  const auto found = functions.find(name);
  if (found == functions.end()) {
    const auto names = std::views::keys(functions);
    return fail(Code::validation, concat("'", name, "' is no function or constant"),
                did_you_mean(name, names, concat("They are: ", join(names, ", "), '.')));
  }
  const auto& [least, most, apply] = found->second;
  if (arguments.size() < least || arguments.size() > most) {
    return fail(Code::validation,
                concat(name, " takes ", least,
                       most == least       ? ""
                       : most == any_count ? concat(" to ", most)
                                           : concat(" or ", most),
                       most == 1 ? " argument" : " arguments", ", not ", arguments.size()),
                "Put them in parentheses, with commas between.");
  }
  return within_bounds(apply(name, arguments, precision), precision);
}

}  // namespace tenon::calculator
