#include "stack/command_line.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"

namespace loam::stack {
namespace {

/// Empty if the word is no flag.
std::string_view flag_name(std::string_view word) {
  if (!word.starts_with('-')) return {};
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

std::optional<std::string> first_operand(const std::vector<std::string>& words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (!words[i].starts_with('-')) return words[i];
    if (takes_next_word(words[i])) ++i;
  }
  return std::nullopt;
}

}  // namespace

bool is_success(std::string_view command, int status) {
  return status == 0 || (status == 2 && command == "plan");
}

bool takes_next_word(std::string_view word) {
  static constexpr std::array names{"backend-config", "backup",       "deprecation", "exclude",
                                    "exclude-file",   "lock-timeout", "out",         "parallelism",
                                    "replace",        "silence",      "state",       "state-out",
                                    "target",         "target-file",  "var",         "var-file"};
  return word.find('=') == std::string_view::npos &&
         std::ranges::count(names, flag_name(word)) != 0;
}

bool CommandLine::is_on(std::string_view flag) const {
  bool on = false;
  for (const std::string& word : words) {
    if (flag_name(word) != flag) continue;
    const std::string lower = ascii_lower(word);
    on = !lower.ends_with("=false") && !lower.ends_with("=f") && !lower.ends_with("=0");
  }
  return on;
}

bool CommandLine::needs_real_values() const {
  static constexpr std::array names{"apply", "import", "refresh", "test"};
  return std::ranges::count(names, name()) != 0 && !is_destroy();
}

bool CommandLine::asks_for_values() const {
  if (is_on("show-sensitive") || name() == "console") return true;
  if (name() == "state") return std::ranges::count(words, "pull") != 0;
  if (name() == "show")
    return is_on("json") || is_on("html");  // A page is concealed as it is made.
  return name() == "output" && (is_on("json") || first_operand(words).has_value());
}

std::optional<std::string> CommandLine::saved_plan() const {
  return name() == "apply" ? first_operand(words) : std::nullopt;
}

CommandLine CommandLine::with(const std::vector<std::string>& flags) const {
  static constexpr std::array groups{"cache", "metadata", "providers", "sdk", "state", "workspace"};
  const bool has_two_words =
      words.size() > 1 && !words[1].starts_with('-') && std::ranges::count(groups, name()) != 0;
  CommandLine longer = *this;
  longer.words.insert(longer.words.begin() + (has_two_words ? 2 : 1), flags.begin(), flags.end());
  return longer;
}

CommandLine CommandLine::preview() const {
  CommandLine plan = name() == "destroy" ? with({"-destroy"}) : *this;
  plan.previews = std::exchange(plan.words.front(), "plan");
  std::erase_if(plan.words,
                [](const std::string& word) { return flag_name(word) == "auto-approve"; });
  return plan;
}

}  // namespace loam::stack
