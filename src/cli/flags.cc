#include "cli/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/strings.h"

namespace loam::cli {
namespace {

std::optional<bool> parse_truth(std::string_view text) {
  for (const std::string_view word : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (text == word) return true;
  }
  for (const std::string_view word : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (text == word) return false;
  }
  return std::nullopt;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::int64_t number = 0;
  const auto result = std::from_chars(text.begin(), text.end(), number);
  if (result.ec != std::errc() || result.ptr != text.end()) return std::nullopt;
  return number;
}

using Limit = std::pair<std::string, std::int64_t>;

std::optional<Limit> parse_limit(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const bool is_named = equals != std::string_view::npos;
  const std::optional<std::int64_t> count = parse_count(text.substr(is_named ? equals + 1 : 0));
  if (!count || equals == 0 || *count < (is_named ? 1 : 0)) return std::nullopt;
  return Limit(text.substr(0, is_named ? equals : 0), *count);
}

/// "90s", "1h30m", "1.5s" or "0".
std::optional<std::chrono::milliseconds> parse_timeout(std::string_view text) {
  struct Unit {
    std::string_view name;
    double milliseconds;
  };
  static constexpr std::array<Unit, 7> units{
      {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}};
  constexpr double longest = 9e12;  // What fits in 64 bits of nanoseconds.
  if (text == "0") return std::chrono::milliseconds(0);
  double total = 0;
  do {
    double amount = 0;
    const auto number =
        std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
    if (number.ec != std::errc() || !(amount >= 0)) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(number.ptr - text.data()));
    const auto* unit = std::ranges::find_if(
        units, [&](const Unit& candidate) { return text.starts_with(candidate.name); });
    if (unit == units.end()) return std::nullopt;
    text.remove_prefix(unit->name.size());
    total += amount * unit->milliseconds;
  } while (!text.empty());
  if (total > longest) return std::nullopt;
  return std::chrono::milliseconds(static_cast<std::int64_t>(total));
}

struct FlagWord {
  std::string_view name;
  std::optional<std::string_view> value;
};

std::optional<FlagWord> as_flag_word(std::string_view word) {
  if (word.size() < 2 || word[0] != '-') return std::nullopt;
  word.remove_prefix(word[1] == '-' ? 2 : 1);
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) return FlagWord{word, std::nullopt};
  return FlagWord{word.substr(0, equals), word.substr(equals + 1)};
}

const Flag* find_flag(const Flags& flags, std::string_view name) {
  const auto found = std::ranges::find(flags, name, &Flag::name);
  return found == flags.end() ? nullptr : &*found;
}

constexpr std::string_view flag_failure = "Failed to parse command-line flags";

std::string unknown_flag_fix(const Flags& flags, std::string_view name) {
  if (name == "chdir") return "Put -chdir=DIR before the command.";
  if (find_flag(flags, "auto-approve") != nullptr && (name == "y" || name == "yes"))
    return "To skip the question, give -auto-approve.";
  if (find_flag(flags, "refresh-only") != nullptr) {
    if (name == "out") return "Only \"loam plan\" saves a plan.";
    if (name == "all") return "To run every Terragrunt unit below this folder, write --all.";
    if (name == "markdown" || name == "html")
      return fmt::format("Run \"loam plan -out=FILE\", then \"loam show -{} FILE\".", name);
  }
  std::vector<std::string> names;
  for (const Flag& flag : flags) names.push_back(fmt::format("-{}", flag.name));
  return did_you_mean(fmt::format("-{}", name), names, "Add -help to list the flags that it has.");
}

void report_unknown_flag(const Flags& flags, std::string_view name, Diagnostics& diagnostics) {
  diagnostics.error("unknown-flag"_code, std::string(flag_failure))
      .because(fmt::format("This command has no flag {}.", quote(fmt::format("-{}", name))))
      .fix(unknown_flag_fix(flags, name));
}

/// What the value should have been, or nothing if it is fine.
std::string_view unmet_expectation(Flag::Kind kind, std::string_view value) {
  switch (kind) {
    case Flag::Kind::boolean: return parse_truth(value) ? "" : "true or false";
    case Flag::Kind::count: return parse_count(value) ? "" : "a whole number";
    case Flag::Kind::limit:
      return parse_limit(value) ? "" : "a whole number above zero, or NAME=N with such a number";
    case Flag::Kind::duration:
      return parse_timeout(value) ? "" : "a duration with a unit, such as 30s or 5m";
    case Flag::Kind::text: break;
  }
  return "";
}

}  // namespace

Flags combine(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Flags anywhere(Flags flags) {
  for (Flag& flag : flags) flag.anywhere = true;
  return flags;
}

const Flag* flag_named_by(const Flags& flags, std::string_view word) {
  const std::optional<FlagWord> parts = as_flag_word(word);
  return parts ? find_flag(flags, parts->name) : nullptr;
}

const Flag* flag_awaiting_value(const Flags& flags, std::string_view word) {
  const Flag* flag = flag_named_by(flags, word);
  const bool awaits = flag != nullptr && flag->kind != Flag::Kind::boolean &&
                      word.find('=') == std::string_view::npos;
  return awaits ? flag : nullptr;
}

Arguments Arguments::parse(const Flags& flags, std::span<const std::string> words,
                           Diagnostics& diagnostics) {
  Arguments arguments;
  bool only_operands = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--" && !only_operands && arguments.operands_.empty()) {
      only_operands = true;
      continue;
    }
    const auto word = only_operands ? std::nullopt : as_flag_word(words[i]);
    const Flag* flag = word ? find_flag(flags, word->name) : nullptr;
    if (!word || (!arguments.operands_.empty() && (flag == nullptr || !flag->anywhere))) {
      arguments.operands_.push_back(words[i]);
      continue;
    }
    if (flag == nullptr) {
      report_unknown_flag(flags, word->name, diagnostics);
      break;
    }
    const bool is_boolean = flag->kind == Flag::Kind::boolean;
    if (!word->value && !is_boolean && i + 1 == words.size()) {
      diagnostics.error("missing-flag-value"_code, std::string(flag_failure))
          .because(fmt::format("The flag -{} needs a value.", flag->name))
          .fix(fmt::format("Write it as -{}={}.", flag->name, flag->placeholder));
      break;
    }
    std::string value(word->value.value_or("true"));
    if (!word->value && !is_boolean) value = words[++i];
    if (const auto expected = unmet_expectation(flag->kind, value); !expected.empty()) {
      diagnostics.error("invalid-flag-value"_code, std::string(flag_failure))
          .because(fmt::format("{} is not a value for -{}.", quote(value), flag->name))
          .fix(fmt::format("Give {}.", expected));
      break;
    }
    if (is_boolean) value = *parse_truth(value) ? "true" : "false";
    arguments.settings_.push_back({flag->name, std::move(value)});
  }
  return arguments;
}

const Arguments::Setting* Arguments::last(std::string_view name) const {
  const auto found = std::find_if(settings_.rbegin(), settings_.rend(),
                                  [&](const Setting& setting) { return setting.name == name; });
  return found == settings_.rend() ? nullptr : &*found;
}

bool Arguments::on(std::string_view name, bool otherwise) const {
  const Setting* setting = last(name);
  return setting == nullptr ? otherwise : setting->value == "true";
}

std::string Arguments::text(std::string_view name, std::string_view otherwise) const {
  const Setting* setting = last(name);
  return setting == nullptr ? std::string(otherwise) : setting->value;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const Setting& setting : settings_) {
    if (setting.name == name) values.push_back(setting.value);
  }
  return values;
}

std::int64_t Arguments::count(std::string_view name, std::int64_t otherwise) const {
  return parse_count(text(name)).value_or(otherwise);
}

std::map<std::string, std::size_t> Arguments::limits(std::string_view name) const {
  std::map<std::string, std::size_t> limits;
  for (const std::string& text : all(name)) {
    const auto [subject, count] = parse_limit(text).value_or(Limit());
    limits[subject] = static_cast<std::size_t>(count);
  }
  return limits;
}

std::chrono::milliseconds Arguments::duration(std::string_view name) const {
  return parse_timeout(text(name)).value_or(std::chrono::milliseconds(0));
}

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (open_quote == 0 && (c == ' ' || c == '\t' || c == '\r' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && open_quote != '\'') {
      if (++i == line.size()) return std::nullopt;
      words.back() += line[i];
    } else if (open_quote == 0 && (c == '"' || c == '\'')) {
      open_quote = c;
    } else if (open_quote != 0 && c == open_quote) {
      open_quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0) return std::nullopt;
  return words;
}

}  // namespace loam::cli
