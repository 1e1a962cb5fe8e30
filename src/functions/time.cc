#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/support.h"
#include "functions/timestamp.h"

namespace loam::functions {
namespace {

std::string not_a_timestamp(const Value& text) {
  return quote(text.as_string()) + " is not an RFC 3339 timestamp, such as 2024-03-05T17:08:09Z";
}

Timestamp timestamp_argument(const Call& call, std::size_t index, TimeSyntax syntax) {
  const auto time = Timestamp::parse(call[index].as_string(), syntax);
  if (!time) throw CallError(index, not_a_timestamp(call[index]));
  return *time;
}

/// What `count` times `letter` stands for; empty if nothing.
std::string date_field(char letter, std::size_t count, const Timestamp& time) {
  constexpr std::string_view months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
  constexpr std::string_view days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
  const std::tm at = time.fields();
  const auto number = [count](int value) {
    return count <= 2 ? fmt::format("{:0{}}", value, count) : "";
  };
  const auto name = [count](std::string_view full) {
    return std::string(count == 4 ? full : full.substr(0, count == 3 ? 3 : 0));
  };
  const auto half_of_day = [&](const char* morning, const char* afternoon) {
    if (count != 2) return "";
    return at.tm_hour < 12 ? morning : afternoon;
  };
  switch (letter) {
    case 'Y':
      if (count == 4) return fmt::format("{:04}", at.tm_year + 1900);
      return count == 2 ? number((at.tm_year + 1900) % 100) : "";
    case 'M': return count <= 2 ? number(at.tm_mon + 1) : name(months[at.tm_mon]);
    case 'D': return number(at.tm_mday);
    case 'E': return name(days[at.tm_wday]);
    case 'h': return number(at.tm_hour);
    case 'H': return number((at.tm_hour + 11) % 12 + 1);
    case 'A': return half_of_day("AM", "PM");
    case 'a': return half_of_day("am", "pm");
    case 'm': return number(at.tm_min);
    case 's': return number(at.tm_sec);
    case 'Z':
      if (time.zone_minutes == 0 && count == 1) return "Z";
      if (time.zone_minutes == 0 && count == 3) return "UTC";
      if (count == 1 || count == 5) return time.zone_text(":");
      return count == 3 || count == 4 ? time.zone_text("") : "";
    default: return "";
  }
}

/// `rest` starts after an opening quote. Two quotes in a row stand for one.
void append_quoted_literal(std::string& out, std::string_view& rest) {
  while (true) {
    const std::size_t end = rest.find('\'');
    if (end == std::string_view::npos) throw CallError(0, "a ' is never closed");
    out += rest.substr(0, end);
    rest.remove_prefix(end + 1);
    if (!consume(rest, "'")) return;
    out += '\'';
    if (rest.empty()) return;
  }
}

Value run_formatdate(const Call& call) {
  const Timestamp time = timestamp_argument(call, 1, TimeSyntax::strict);
  std::string out;
  for (std::string_view rest = call[0].as_string(); !rest.empty();) {
    const char first = rest.front();
    if (consume(rest, "''")) {
      out += '\'';
    } else if (consume(rest, "'")) {
      append_quoted_literal(out, rest);
    } else {
      const std::string_view run = rest.substr(0, rest.find_first_not_of(first));
      const std::string text =
          is_letter(first) ? date_field(first, run.size(), time) : std::string(run);
      if (text.empty()) {
        throw CallError(
            0, quote(run) + " names no part of a date; put plain letters between single quotes");
      }
      append_bounded(out, text);
      rest.remove_prefix(run.size());
    }
  }
  return Value::string(std::move(out));
}

Value run_timeadd(const Call& call) {
  const auto time = Timestamp::parse(call[0].as_string(), TimeSyntax::strict);
  if (!time) throw CallError(not_a_timestamp(call[0]));
  const auto duration = parse_duration(call[1].as_string());
  if (!duration) {
    throw CallError("the duration must be like 1h30m, in h, m, s, ms, us or ns, under 292 years");
  }
  return Value::string(time->plus_nanoseconds(*duration).text());
}

Value run_timecmp(const Call& call) {
  const auto instant = [&](std::size_t index) {
    const Timestamp time = timestamp_argument(call, index, TimeSyntax::lenient);
    return std::pair(time.seconds, time.nanoseconds);
  };
  const auto a = instant(0);
  const auto b = instant(1);
  if (a == b) return Value::integer(0);
  return Value::integer(a < b ? -1 : 1);
}

}  // namespace

Family time_functions(const Context& context) {
  Family family{"Dates and times"};
  const Type string = Type::string();
  family
      .add("formatdate",
           "Writes an RFC 3339 timestamp by a pattern of `YYYY`, `YY`, `MMMM` to `M`, `DD`, `D`, "
           "`EEEE`, `EEE` (weekday), `hh`, `h` (24 hours), `HH`, `H` (12 hours), `AA`, `aa`, `mm`, "
           "`m`, `ss`, `s`, `ZZZZZ` to `ZZZ` and `Z`. Other letters go between single quotes.")
      .takes_string("format")
      .takes_string("time")
      .gives(string, run_formatdate);
  family.add("plantimestamp", "When the plan was made, in UTC. The same during its apply.")
      .gives(string, [&](const Call&) {
        return context.plan_timestamp.empty() ? unknown_string()
                                              : Value::string(context.plan_timestamp);
      });
  family.add("timeadd", "Adds a duration such as `1h30m` or `-10s` to an RFC 3339 timestamp.")
      .takes_string("timestamp")
      .takes_string("duration")
      .may_give_null()
      .gives(string, run_timeadd);
  family.add("timecmp", "-1, 0 or 1 as the first instant is before, at or after the second.")
      .takes_string("timestamp_a")
      .takes_string("timestamp_b")
      .gives(Type::number(), run_timecmp);
  family.add("timestamp", "The current time in UTC. Unknown until the apply.")
      .gives(string, [&](const Call&) {
        return context.pure ? unknown_string()
                            : Value::string(Timestamp{std::time(nullptr)}.text());
      });
  return family;
}

}  // namespace loam::functions
