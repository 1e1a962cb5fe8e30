#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace loam::cli {

/// One option of a command. Parsing, checking and `-help` all follow from this.
struct Flag {
  enum class Kind : std::uint8_t { boolean, text, count, limit, duration };

  std::string_view name;  // Without the dash.
  Kind kind = Kind::boolean;
  std::string_view placeholder;  // What help shows after `=`: "PATH", or "false" for a boolean.
  std::string_view help;         // Empty for one that is only accepted for old scripts.
  bool anywhere = false;         // May also follow the operands.
};
using Flags = std::vector<Flag>;

/// Off unless given: `-json`.
constexpr Flag switch_flag(std::string_view name, std::string_view help) {
  return {name, Flag::Kind::boolean, {}, help};
}
/// On unless turned off: `-lock=false`. `help` says what turning it off does.
constexpr Flag default_on_flag(std::string_view name, std::string_view help) {
  return {name, Flag::Kind::boolean, "false", help};
}
/// Takes a value, and may be repeated: `-out=PATH`, `-out PATH`.
constexpr Flag text_flag(std::string_view name, std::string_view placeholder,
                         std::string_view help) {
  return {name, Flag::Kind::text, placeholder, help};
}
constexpr Flag count_flag(std::string_view name, std::string_view help) {
  return {name, Flag::Kind::count, "N", help};
}
/// A count, or `NAME=COUNT` for one thing, which may be repeated.
constexpr Flag limit_flag(std::string_view name, std::string_view placeholder,
                          std::string_view help) {
  return {name, Flag::Kind::limit, placeholder, help};
}
constexpr Flag duration_flag(std::string_view name, std::string_view help) {
  return {name, Flag::Kind::duration, "DURATION", help};
}

/// Joins groups of flags into one list.
[[nodiscard]] Flags combine(std::initializer_list<Flags> groups);
/// The same flags, also allowed after the operands.
[[nodiscard]] Flags anywhere(Flags flags);

/// The flag that a word such as `-out`, `--out` or `-out=FILE` names. Null if there is none.
[[nodiscard]] const Flag* flag_named_by(const Flags& flags, std::string_view word);
/// That flag, if it takes the next word as its value.
[[nodiscard]] const Flag* flag_awaiting_value(const Flags& flags, std::string_view word);

/// A command's parsed words. Where a flag is repeated, the last one counts, except in `all`.
class Arguments {
 public:
  struct Setting {
    std::string_view name;
    std::string value;  // "true" or "false" for a boolean.
  };

  /// Flags end at the first operand or `--`. Stops at the first error.
  static Arguments parse(const Flags& flags, std::span<const std::string> words,
                         Diagnostics& diagnostics);

  [[nodiscard]] bool has(std::string_view name) const { return last(name) != nullptr; }
  [[nodiscard]] bool on(std::string_view name, bool otherwise = false) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::int64_t count(std::string_view name, std::int64_t otherwise) const;
  /// The count that has no name is under the empty one.
  [[nodiscard]] std::map<std::string, std::size_t> limits(std::string_view name) const;
  [[nodiscard]] std::chrono::milliseconds duration(std::string_view name) const;

  /// In the order given, for flags whose order among each other matters.
  [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

 private:
  [[nodiscard]] const Setting* last(std::string_view name) const;

  std::vector<Setting> settings_;
  std::vector<std::string> operands_;
};

/// Splits as a shell does, by quotes and backslashes, expanding nothing. Nothing if a quote is
/// open.
[[nodiscard]] std::optional<std::vector<std::string>> split_words(std::string_view line);

}  // namespace loam::cli
