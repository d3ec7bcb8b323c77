// Numbers are fractions of big integers. Only what has no such form, such as a root, is rounded.
#pragma once

#include <gmpxx.h>
#include <mpfr.h>

#include <optional>
#include <utility>

#include "tenon/error.hpp"

namespace tenon::calculator {

inline constexpr std::size_t most_digits = 100'000;
inline constexpr std::size_t most_bits = 332'193;

struct Number {
  mpq_class value;
  bool exact = true;

  bool is_integer() const { return value.get_den() == 1; }
  /// Of the longer of its two integers.
  std::size_t bits() const {
    return std::max(mpz_sizeinbase(value.get_num_mpz_t(), 2), mpz_sizeinbase(value.get_den_mpz_t(), 2));
  }
};

/// An MPFR number.
class Real {
 public:
  explicit Real(std::size_t precision) { mpfr_init2(number_, static_cast<mpfr_prec_t>(precision)); }
  /// With `precision` bits more than the fraction has, so that a sine or a logarithm near 1 loses none.
  Real(const Number& number, std::size_t precision) : Real(precision + number.bits()) {
    lossless_ = mpfr_set_q(number_, number.value.get_mpq_t(), MPFR_RNDN) == 0 && number.exact;
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(number_); }

  mpfr_ptr get() { return number_; }
  bool is_lossless() const { return lossless_; }
  /// `what` names the operation that gave it.
  Result<Number> to_number(bool exact, std::string_view what);

 private:
  mpfr_t number_;
  bool lossless_ = true;
};

Error too_large();
Error by_zero();

/// `digits` times ten to the `exponent`.
Result<Number> scaled(const mpz_class& digits, std::int64_t exponent);

/// All its digits, or nothing where they never end or are too many.
std::optional<std::string> exact_text(const mpq_class& value);
/// To that many significant digits.
std::string rounded_text(const mpq_class& value, std::size_t digits);

}  // namespace tenon::calculator
