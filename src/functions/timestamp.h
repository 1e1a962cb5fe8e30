#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace loam::functions {

enum class TimeSyntax : std::uint8_t {
  strict,   // RFC 3339.
  lenient,  // Also a one-digit hour, a comma before the fraction and a zone of 24 hours.
  yaml,     // Also any field in one digit, a `t`, a space and no zone, or a date alone.
};

/// An instant, and the zone that it was written in.
struct Timestamp {
  std::int64_t seconds = 0;  // Since 1970 in UTC.
  std::int64_t nanoseconds = 0;
  int zone_minutes = 0;

  static std::optional<Timestamp> parse(std::string_view text, TimeSyntax syntax);

  [[nodiscard]] Timestamp plus_nanoseconds(std::int64_t count) const;
  /// The date and time in its own zone.
  [[nodiscard]] std::tm fields() const;
  /// `+01:30`, with `separator` for the colon.
  [[nodiscard]] std::string zone_text(std::string_view separator) const;
  /// RFC 3339, in whole seconds.
  [[nodiscard]] std::string text() const;
};

/// `1h30m`, `-1.5s`, in nanoseconds. Nothing if it is malformed or longer than 292 years.
[[nodiscard]] std::optional<std::int64_t> parse_duration(std::string_view text);

}  // namespace loam::functions
