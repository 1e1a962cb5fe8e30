#include "functions/timestamp.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "functions/support.h"

namespace loam::functions {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

/// Reads fields from left to right, and remembers whether all were in order.
class TimeReader {
 public:
  TimeReader(std::string_view text, TimeSyntax syntax) : rest_(text), syntax_(syntax) {}

  std::optional<Timestamp> read() {
    const bool yaml = syntax_ == TimeSyntax::yaml;
    const std::size_t least_digits = yaml ? 1 : 2;
    std::tm fields{};
    fields.tm_year = field("", 4, 4, 9999) - 1900;
    if (!valid_) return std::nullopt;
    const int month = fields.tm_mon = field("-", least_digits, 2, 12) - 1;
    fields.tm_mday = field("-", least_digits, 2, 31);
    Timestamp time;
    if (!yaml || !rest_.empty()) {
      const bool zoneless = yaml && consume(rest_, " ");
      while (zoneless && rest_.starts_with(' ')) rest_.remove_prefix(1);
      const bool separated = zoneless || (yaml && consume(rest_, "t"));
      fields.tm_hour = field(separated ? "" : "T", syntax_ == TimeSyntax::strict ? 2 : 1, 2, 23);
      fields.tm_min = field(":", least_digits, 2, 59);
      fields.tm_sec = field(":", least_digits, 2, 59);
      time.nanoseconds = fraction();
      time.zone_minutes = zoneless ? 0 : zone();
    }
    time.seconds = timegm(&fields) - time.zone_minutes * 60;
    // `timegm` moves a day that does not exist into another month.
    if (!valid_ || !rest_.empty() || fields.tm_mon != month) return std::nullopt;
    return time;
  }

 private:
  int field(std::string_view before, std::size_t least_digits, std::size_t most_digits, int most) {
    valid_ = consume(rest_, before) && valid_;
    const std::string_view digits = consume_digits(rest_);
    valid_ = valid_ && digits.size() >= least_digits && digits.size() <= most_digits;
    const int number = valid_ ? static_cast<int>(*parse_unsigned(digits)) : 0;
    valid_ = valid_ && number <= most;
    return number;
  }

  std::int64_t fraction() {
    if (!consume(rest_, ".") && (syntax_ == TimeSyntax::strict || !consume(rest_, ","))) return 0;
    std::string digits(consume_digits(rest_));
    valid_ = valid_ && !digits.empty();
    digits.resize(9, '0');
    return static_cast<std::int64_t>(*parse_unsigned(digits));
  }

  int zone() {
    if (consume(rest_, "Z")) return 0;
    const int slack = syntax_ == TimeSyntax::strict ? 0 : 1;
    const bool west = rest_.starts_with('-');
    const int hours = field(west ? "-" : "+", 2, 2, 23 + slack);
    const int minutes = hours * 60 + field(":", 2, 2, 59 + slack);
    return west ? -minutes : minutes;
  }

  std::string_view rest_;
  TimeSyntax syntax_;
  bool valid_ = true;
};

std::optional<std::int64_t> read_duration_unit(std::string_view& rest) {
  constexpr std::pair<std::string_view, std::int64_t> units[] = {
      {"ns", 1},
      {"us", 1000},
      {"\u00b5s", 1000},
      {"\u03bcs", 1000},
      {"ms", 1'000'000},
      {"s", nanoseconds_per_second},
      {"m", 60 * nanoseconds_per_second},
      {"h", 3600 * nanoseconds_per_second}};
  for (const auto& [name, size] : units) {
    if (consume(rest, name)) return size;
  }
  return std::nullopt;
}

std::optional<std::int64_t> read_duration_term(std::string_view& rest) {
  const std::string_view whole = consume_digits(rest);
  const std::string_view fraction = consume(rest, ".") ? consume_digits(rest).substr(0, 18) : "";
  const auto unit = read_duration_unit(rest);
  const auto count = parse_unsigned(whole.empty() && !fraction.empty() ? "0" : whole);
  if (!unit || !count) return std::nullopt;
  const double digit_size = static_cast<double>(*unit) / std::pow(10.0, fraction.size());
  const auto part = static_cast<std::int64_t>(
      static_cast<double>(parse_unsigned(fraction).value_or(0)) * digit_size);
  std::int64_t size = 0;
  if (__builtin_mul_overflow(*count, *unit, &size) || __builtin_add_overflow(size, part, &size)) {
    return std::nullopt;
  }
  return size;
}

}  // namespace

std::optional<Timestamp> Timestamp::parse(std::string_view text, TimeSyntax syntax) {
  return TimeReader(text, syntax).read();
}

Timestamp Timestamp::plus_nanoseconds(std::int64_t count) const {
  // A second is borrowed, so that the remainder is never negative.
  const std::int64_t fine = nanoseconds + count % nanoseconds_per_second + nanoseconds_per_second;
  return {seconds + count / nanoseconds_per_second + fine / nanoseconds_per_second - 1,
          fine % nanoseconds_per_second, zone_minutes};
}

std::tm Timestamp::fields() const {
  const std::time_t local = seconds + zone_minutes * 60;
  std::tm result{};
  gmtime_r(&local, &result);
  return result;
}

std::string Timestamp::zone_text(std::string_view separator) const {
  const int minutes = std::abs(zone_minutes);
  return fmt::format("{}{:02}{}{:02}", zone_minutes < 0 ? '-' : '+', minutes / 60, separator,
                     minutes % 60);
}

std::string Timestamp::text() const {
  const std::tm at = fields();
  const int year = at.tm_year + 1900;
  return fmt::format("{}{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}", year < 0 ? "-" : "", std::abs(year),
                     at.tm_mon + 1, at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec,
                     zone_minutes == 0 ? "Z" : zone_text(":"));
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const bool negative = !consume(text, "+") && consume(text, "-");
  if (text == "0") return 0;
  std::int64_t total = 0;
  do {
    const auto term = read_duration_term(text);
    if (!term || __builtin_add_overflow(total, *term, &total)) return std::nullopt;
  } while (!text.empty());
  return negative ? -total : total;
}

}  // namespace loam::functions
