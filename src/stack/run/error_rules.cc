#include "stack/run/error_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "base/file.h"
#include "base/json.h"
#include "base/strings.h"
#include "value/json_codec.h"

namespace loam::stack {
namespace {

/// A pattern that starts with `!` vetoes the others.
bool is_matched(const std::vector<std::string>& patterns, const Transcript& transcript) {
  bool is_match = false;
  for (const std::string& pattern : patterns) {
    const bool is_veto = pattern.starts_with('!');
    if (!transcript.matches(std::string_view(pattern).substr(is_veto ? 1 : 0))) continue;
    if (is_veto) return false;
    is_match = true;
  }
  return is_match;
}

/// Null if there is none.
const Section* first_match(const std::vector<const Section*>& rules, std::string_view patterns,
                           const Transcript& transcript) {
  const auto found = std::ranges::find_if(
      rules, [&](const Section* rule) { return is_matched(rule->texts(patterns), transcript); });
  return found == rules.end() ? nullptr : *found;
}

void write_signals(const Value& signals, const std::string& directory) {
  if (signals.size() == 0) return;
  replace_file(
      resolve_path(directory, "error-signals.json"),
      JsonWriter(JsonWriter::Style::indented).raw(value_to_json(signals, signals.type())).take());
}

}  // namespace

ErrorRules::Result ErrorRules::run(const CommandLine& command, Transcript& transcript,
                                   const Cancellation& cancellation,
                                   const std::function<int()>& attempt) const {
  constexpr std::int64_t longest_sleep = 86'400;
  for (std::int64_t attempts = 1;; ++attempts) {
    transcript.forget_errors();
    const int status = attempt();
    if (is_success(command.name(), status) || cancellation.requested()) return {status};
    if (const Section* rule = first_match(block.all("ignore"), "ignorable_errors", transcript)) {
      transcript.say(fmt::format("The ignore block {} passes over this error. {}",
                                 quote(rule->label), rule->text("message")));
      write_signals(rule->value("signals"), unit_directory);
      return {0, true};
    }
    const Section* retry = first_match(block.all("retry"), "retryable_errors", transcript);
    if (!may_retry || retry == nullptr || attempts >= retry->count("max_attempts")) return {status};
    const std::int64_t seconds =
        std::clamp<std::int64_t>(retry->count("sleep_interval_sec"), 0, longest_sleep);
    transcript.say(
        fmt::format("Trying again in {} s, by the retry block {}.", seconds, quote(retry->label)));
    if (!cancellation.sleep_for(std::chrono::seconds(seconds))) return {status};
  }
}

}  // namespace loam::stack
