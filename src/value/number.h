#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace loam {

/// A binary float that carries its precision, with a fast path for integers. Never NaN.
class Number {
 public:
  struct Big;
  static constexpr int double_precision = 53;
  static constexpr int integer_precision = 64;
  static constexpr int literal_precision = 512;

  Number() = default;
  explicit Number(std::int64_t integer, int precision = integer_precision)
      : small_(integer), precision_(precision) {}
  /// Nothing for NaN.
  static std::optional<Number> from_double(double number);
  /// Decimal text, at literal precision. Nothing for a number too long to write out.
  static std::optional<Number> parse(std::string_view text);
  /// Digits in a base from 2 to 62, at the precision that holds them (at least 64 bits).
  static std::optional<Number> parse_integer(std::string_view text, int base);
  static Number infinity(bool negative);

  [[nodiscard]] int precision() const { return precision_; }
  [[nodiscard]] int sign() const;  // -1, 0 or 1.
  [[nodiscard]] bool is_negative_zero() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_infinite() const;
  /// Nothing unless it is whole and fits.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const;
  [[nodiscard]] double to_double() const;
  [[nodiscard]] bool is_exact_double() const;

  /// The shortest decimal that is unique at this precision, with no exponent.
  [[nodiscard]] std::string text() const;
  /// As Go's `big.Float.Text`: `format` is one of `eEfgG`; `digits` of -1 means shortest.
  [[nodiscard]] std::string text(char format, int digits) const;
  /// The whole part in a base from 2 to 36, in lower case.
  [[nodiscard]] std::string integer_text(int base) const;

  /// Nothing where the result would be NaN, or too long to write out.
  [[nodiscard]] std::optional<Number> plus(const Number& other) const;
  [[nodiscard]] std::optional<Number> minus(const Number& other) const;
  [[nodiscard]] std::optional<Number> times(const Number& other) const;
  [[nodiscard]] std::optional<Number> divided_by(const Number& other) const;
  [[nodiscard]] std::optional<Number> modulo(const Number& other) const;
  [[nodiscard]] Number negated() const;
  [[nodiscard]] Number absolute() const;
  [[nodiscard]] Number floor() const;
  [[nodiscard]] Number ceil() const;

  /// The language's `==`: fractions are equal if they print the same.
  friend bool operator==(const Number& a, const Number& b);
  /// Exact order.
  friend std::weak_ordering operator<=>(const Number& a, const Number& b);

 private:
  friend struct Big;
  std::int64_t small_ = 0;
  int precision_ = integer_precision;
  std::shared_ptr<const Big> big_;  // Null on the fast path.
};

}  // namespace loam
