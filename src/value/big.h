#pragma once

// The macro forms of its functions destroy a temporary argument before they use it.
#define MPFR_USE_NO_MACRO
#include <mpfr.h>

#include <cstdint>

#include "value/number.h"

// The slow path of `Number`; private to this folder.
namespace loam {

struct Number::Big {
  explicit Big(long precision) { mpfr_init2(value, precision); }
  /// A copy of any number, at its precision.
  explicit Big(const Number& number);
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;
  ~Big() { mpfr_clear(value); }

  /// Takes the fast path if the value allows. Nothing for NaN or an absurd magnitude.
  [[nodiscard]] std::optional<Number> to_number() const;

  /// Whether every integer up to this one is exact at the precision.
  static bool holds(std::int64_t integer, int precision) {
    if (precision >= 64) return true;
    const std::int64_t bound = std::int64_t{1} << (precision > 62 ? 62 : precision);
    return integer > -bound && integer < bound;
  }

  mpfr_t value;
};

}  // namespace loam
