#include "value/number.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "value/big.h"

namespace loam {
namespace {

/// Numbers are written without an exponent, so this is over a million digits.
constexpr long binary_exponent_limit = 1L << 22;

using BigOperation = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

std::optional<Number> big_operation(BigOperation operation, const Number& a, const Number& b) {
  Number::Big result(std::max(a.precision(), b.precision()));
  operation(result.value, Number::Big(a).value, Number::Big(b).value, MPFR_RNDN);
  return result.to_number();
}

Number rounded_to_integer(const Number& number, mpfr_rnd_t direction) {
  Number::Big big(number);
  mpfr_rint(big.value, big.value, direction);
  if (mpfr_zero_p(big.value)) return Number(0, number.precision());
  return big.to_number().value_or(number);
}

}  // namespace

Number::Big::Big(const Number& number) : Big(number.precision_) {
  if (number.big_) {
    mpfr_set(value, number.big_->value, MPFR_RNDN);
  } else {
    mpfr_set_si(value, number.small_, MPFR_RNDN);
  }
}

std::optional<Number> Number::Big::to_number() const {
  if (mpfr_nan_p(value)) return std::nullopt;
  if (mpfr_regular_p(value) && std::abs(mpfr_get_exp(value)) > binary_exponent_limit) {
    return std::nullopt;
  }
  Number number(0, static_cast<int>(mpfr_get_prec(value)));
  const bool negative_zero = mpfr_zero_p(value) && mpfr_signbit(value);
  if (!negative_zero && mpfr_integer_p(value) != 0 && mpfr_fits_slong_p(value, MPFR_RNDN) != 0) {
    number.small_ = mpfr_get_si(value, MPFR_RNDN);
    return number;
  }
  auto copy = std::make_shared<Big>(number.precision_);
  mpfr_set(copy->value, value, MPFR_RNDN);
  number.big_ = std::move(copy);
  return number;
}

std::optional<Number> Number::from_double(double number) {
  Big big(double_precision);
  mpfr_set_d(big.value, number, MPFR_RNDN);
  return big.to_number();
}

Number Number::infinity(bool negative) { return *from_double(negative ? -HUGE_VAL : HUGE_VAL); }

int Number::sign() const {
  const std::int64_t sign = big_ ? mpfr_sgn(big_->value) : small_;
  return sign > 0 ? 1 : sign < 0 ? -1 : 0;
}

bool Number::is_negative_zero() const { return big_ && mpfr_zero_p(big_->value); }
bool Number::is_integer() const { return !big_ || mpfr_integer_p(big_->value) != 0; }
bool Number::is_infinite() const { return big_ && mpfr_inf_p(big_->value); }

std::optional<std::int64_t> Number::to_int64() const {
  if (big_ && !is_negative_zero()) return std::nullopt;
  return small_;
}

double Number::to_double() const {
  return big_ ? mpfr_get_d(big_->value, MPFR_RNDN) : static_cast<double>(small_);
}

bool Number::is_exact_double() const { return mpfr_cmp_d(Big(*this).value, to_double()) == 0; }

std::optional<Number> Number::plus(const Number& other) const {
  const int precision = std::max(precision_, other.precision_);
  std::int64_t sum = 0;
  if (!big_ && !other.big_ && !__builtin_add_overflow(small_, other.small_, &sum) &&
      Big::holds(sum, precision)) {
    return Number(sum, precision);
  }
  return big_operation(mpfr_add, *this, other);
}

std::optional<Number> Number::minus(const Number& other) const {
  // Subtracting zero from an integer need not pass through a negative zero.
  return plus(!big_ && other.sign() == 0 ? other : other.negated());
}

std::optional<Number> Number::times(const Number& other) const {
  const int precision = std::max(precision_, other.precision_);
  std::int64_t product = 0;
  if (!big_ && !other.big_ && !__builtin_mul_overflow(small_, other.small_, &product) &&
      Big::holds(product, precision) && (product != 0 || (small_ >= 0 && other.small_ >= 0))) {
    return Number(product, precision);
  }
  // A product widens to the precision that it needs, up to that of a literal.
  Big result(literal_precision);
  mpfr_mul(result.value, Big(*this).value, Big(other).value, MPFR_RNDN);
  mpfr_prec_round(result.value, std::max<long>(precision, mpfr_min_prec(result.value)), MPFR_RNDN);
  return result.to_number();
}

std::optional<Number> Number::divided_by(const Number& other) const {
  const int precision = std::max(precision_, other.precision_);
  if (!big_ && !other.big_ && other.small_ > 0 && small_ % other.small_ == 0) {
    return Number(small_ / other.small_, precision);
  }
  return big_operation(mpfr_div, *this, other);
}

std::optional<Number> Number::modulo(const Number& other) const {
  if (other.sign() == 0) return *this;
  if (!big_ && !other.big_ && other.small_ > 0 && Big::holds(small_, precision_ - 1)) {
    return Number(small_ % other.small_, precision_);
  }
  const auto quotient = divided_by(other);
  if (!quotient || quotient->is_infinite()) return std::nullopt;
  // Each step rounds at the dividend's precision, as in OpenTofu.
  Big work(precision_);
  const Big whole(rounded_to_integer(*quotient, MPFR_RNDZ));
  mpfr_set(work.value, whole.value, MPFR_RNDN);
  mpfr_mul(work.value, Big(other).value, work.value, MPFR_RNDN);
  mpfr_sub(work.value, Big(*this).value, work.value, MPFR_RNDN);
  return work.to_number();
}

Number Number::negated() const {
  if (!big_ && small_ != 0 && small_ != std::numeric_limits<std::int64_t>::min()) {
    return Number(-small_, precision_);
  }
  Big big(*this);
  mpfr_neg(big.value, big.value, MPFR_RNDN);
  return *big.to_number();
}

Number Number::absolute() const { return sign() < 0 || is_negative_zero() ? negated() : *this; }
Number Number::floor() const { return big_ ? rounded_to_integer(*this, MPFR_RNDD) : *this; }
Number Number::ceil() const { return big_ ? rounded_to_integer(*this, MPFR_RNDU) : *this; }

bool operator==(const Number& a, const Number& b) {
  if (a.is_integer() || b.is_integer() || a.precision_ == b.precision_) return (a <=> b) == 0;
  return a.text('e', -1) == b.text('e', -1);
}

std::weak_ordering operator<=>(const Number& a, const Number& b) {
  if (a.big_ && b.big_) return mpfr_cmp(a.big_->value, b.big_->value) <=> 0;
  if (a.big_) return mpfr_cmp_si(a.big_->value, b.small_) <=> 0;
  if (b.big_) return 0 <=> mpfr_cmp_si(b.big_->value, a.small_);
  return a.small_ <=> b.small_;
}

}  // namespace loam
