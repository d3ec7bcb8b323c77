#include "number.hpp"

#include "tenon/support/text.hpp"

namespace tenon::calculator {
namespace {

mpz_class ten_to(std::uint64_t exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

std::string digits_of(const mpz_class& integer) {
  std::string text(mpz_sizeinbase(integer.get_mpz_t(), 10) + 2, '\0');
  return mpz_get_str(text.data(), 10, integer.get_mpz_t());
}

/// `whole` of the digits stand before the point. That may be none, or more than there are.
std::string with_point(std::string digits, std::int64_t whole) {
  if (std::cmp_greater_equal(whole, digits.size())) return digits.append(whole - digits.size(), '0');
  if (whole <= 0) return concat("0.", std::string(-whole, '0'), digits);
  return digits.insert(whole, 1, '.');
}

}  // namespace

Error too_large() {
  return {Code::validation, concat("a number in it would have more than ", most_digits, " digits"),
          "Work with logarithms, or with powmod(base, exponent, modulus)."};
}

Error by_zero() {
  return {Code::validation, "division by zero", "Check the divisor."};
}

Result<Number> Real::to_number(bool exact, std::string_view what) {
  if (mpfr_nan_p(number_) != 0 || (mpfr_inf_p(number_) != 0 && exact)) {
    return fail(Code::validation, concat(what, " is not defined for that value"),
                "Keep to its domain. There are no complex numbers.");
  }
  // What is zero and was rounded has underflowed.
  const bool zero = mpfr_zero_p(number_) != 0;
  if (mpfr_inf_p(number_) != 0 ||
      (zero ? mpfr_underflow_p() != 0 : std::cmp_greater(std::abs(mpfr_get_exp(number_)), most_bits)))
    return fail(too_large());
  Number number{0, exact};
  mpfr_get_q(number.value.get_mpq_t(), number_);
  return number;
}

Result<Number> scaled(const mpz_class& digits, std::int64_t exponent) {
  if (std::cmp_greater(std::abs(exponent), most_digits)) return fail(too_large());
  const mpq_class power(ten_to(std::abs(exponent)));
  return Number{exponent < 0 ? mpq_class(digits / power) : mpq_class(digits * power)};
}

std::optional<std::string> exact_text(const mpq_class& value) {
  mpz_class rest = value.get_den();
  std::uint64_t places = 0;
  for (const int prime : {2, 5})
    places = std::max<std::uint64_t>(
        places, mpz_remove(rest.get_mpz_t(), rest.get_mpz_t(), mpz_class(prime).get_mpz_t()));
  if (rest != 1 || places > most_digits) return std::nullopt;
  const std::string digits = digits_of(abs(value.get_num()) * ten_to(places) / value.get_den());
  return concat(sgn(value) < 0 ? "-" : "",
                with_point(digits, std::ssize(digits) - static_cast<std::int64_t>(places)));
}

std::string rounded_text(const mpq_class& value, std::size_t digits) {
  if (sgn(value) == 0) return "0";
  Real real(Number{abs(value)}, (4 * digits) + 64);
  mpfr_exp_t whole = 0;
  std::string text(digits + 8, '\0');
  text = mpfr_get_str(text.data(), &whole, 10, digits, real.get(), MPFR_RNDN);
  text.erase(text.find_last_not_of('0') + 1);
  const bool plain = whole > -10 && std::cmp_less_equal(whole, digits);
  return concat(sgn(value) < 0 ? "-" : "",
                plain ? with_point(text, whole) : concat(with_point(text, 1), 'e', whole - 1));
}

}  // namespace tenon::calculator
