#include "functions/float_math.h"

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

namespace loam::functions {
namespace {

/// Shibata's method: a Taylor series for a sixteenth of the reduced argument, squared four times.
double exponential(double x) {
  constexpr double ln2_high = 0.69314718055966295651160180568695068359375;
  constexpr double ln2_low = 0.28235290563031577122588448175013436025525412068e-12;
  const double twos = std::nearbyint(x * std::numbers::log2e);
  const double reduced = std::fma(-twos, ln2_low, std::fma(-twos, ln2_high, x)) / 16;
  double series = 0;
  for (const double factorial : {40320., 5040., 720., 120., 24., 6., 2., 1.}) {
    series = std::fma(series, reduced, 1 / factorial);
  }
  double less_one = reduced * series;
  for (int i = 0; i < 3; ++i) less_one *= less_one + 2;
  return std::ldexp(std::fma(less_one, less_one + 2, 1), static_cast<int>(twos));
}

}  // namespace

// The classic series in s = f / (2 + f), with the minimax coefficients published for fdlibm.
double natural_log(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  constexpr double ln2_high = 6.93147180369123816490e-01;
  constexpr double ln2_low = 1.90821492927058770002e-10;
  constexpr double c[] = {6.666666666666735130e-01, 3.999999999940941908e-01,
                          2.857142874366239149e-01, 2.222219843214978396e-01,
                          1.818357216161805012e-01, 1.531383769920937332e-01,
                          1.479819860511658591e-01};
  int twos = 0;
  double mantissa = std::frexp(x, &twos);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --twos;
  }
  const double f = mantissa - 1;
  const double s = f / (2 + f);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double odd = s2 * (c[0] + s4 * (c[2] + s4 * (c[4] + s4 * c[6])));
  const double even = s4 * (c[1] + s4 * (c[3] + s4 * c[5]));
  const double half_square = 0.5 * f * f;
  const double small = s * (half_square + (odd + even)) + twos * ln2_low;
  return twos * ln2_high - ((half_square - small) - f);
}

// The whole part of the exponent by repeated squaring, with the powers of two kept apart.
double power(double base, double exponent) {
  double whole = 0;
  double fraction = std::modf(std::fabs(exponent), &whole);
  const bool special = base == 0 || !std::isfinite(base) || whole >= 0x1p63;
  if (special || (base < 0 && fraction != 0)) return std::pow(base, exponent);
  if (exponent == 0.5) return std::sqrt(base);
  if (exponent == -0.5) return 1 / std::sqrt(base);

  if (fraction > 0.5) {
    --fraction;
    ++whole;
  }
  double result = fraction == 0 ? 1 : exponential(fraction * natural_log(base));
  int result_twos = 0;
  int square_twos = 0;
  double square = std::frexp(base, &square_twos);
  for (auto bits = static_cast<std::uint64_t>(whole); bits != 0; bits >>= 1) {
    if (std::abs(square_twos) > 4096) return std::pow(base, exponent);  // Zero or infinite.
    if ((bits & 1) != 0) {
      result *= square;
      result_twos += square_twos;
    }
    int carry = 0;
    square = std::frexp(square * square, &carry);
    square_twos = 2 * square_twos + carry;
  }
  return exponent < 0 ? std::ldexp(1 / result, -result_twos) : std::ldexp(result, result_twos);
}

}  // namespace loam::functions
