#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace loam::stack {

/// A command for the engine, as typed: `plan -out=tfplan`, `state list`.
struct CommandLine {
  std::vector<std::string> words;
  std::string previews;  // For the result of `preview`: the name of the command that it shows.

  /// The first word, by which hooks and other blocks name commands. Empty if there is none.
  [[nodiscard]] std::string name() const { return words.empty() ? "" : words.front(); }
  [[nodiscard]] bool is_on(std::string_view flag) const;
  [[nodiscard]] bool is_apply() const { return name() == "apply" || name() == "destroy"; }
  /// Whether it destroys everything, or plans to.
  [[nodiscard]] bool is_destroy() const { return name() == "destroy" || is_on("destroy"); }
  /// Whether what it is given reaches real objects or the state.
  [[nodiscard]] bool needs_real_values() const;
  /// Whether it is run to get stored values as they are, so that its output is not to be masked.
  [[nodiscard]] bool asks_for_values() const;
  /// The operand of an `apply`.
  [[nodiscard]] std::optional<std::string> saved_plan() const;

  /// With `flags` between the command's name and what was typed, which therefore wins.
  [[nodiscard]] CommandLine with(const std::vector<std::string>& flags) const;
  /// The `plan` that shows what this `apply` or `destroy` would do.
  [[nodiscard]] CommandLine preview() const;
};

/// Whether the command of this name did its work. A `plan` may say with 2 that it found changes.
[[nodiscard]] bool is_success(std::string_view command, int status);

/// Whether the word is a flag of an engine's command that takes the next word as its value.
[[nodiscard]] bool takes_next_word(std::string_view word);

}  // namespace loam::stack
