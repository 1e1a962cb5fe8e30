#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// A shell's script only asks the program what may come next, so it never has to be renewed.
namespace loam::cli {

/// Nothing for a shell other than bash, zsh and fish.
[[nodiscard]] std::optional<std::string_view> completion_script(std::string_view shell);

/// What the last of `words`, which follow the program's name, could become. Each line is a word, a
/// tab and its meaning; or `:files` or `:folders`, which the shell is left to list.
[[nodiscard]] std::string completions(std::span<const std::string> words);

}  // namespace loam::cli
