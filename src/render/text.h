#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "render/options.h"

namespace loam::render {

/// Turns tags such as `[bold]`, `[green]` and `[reset]` into escape codes and ends with a reset,
/// or drops them if colour is off. Only for text of our own: a user's could hold such a tag.
[[nodiscard]] std::string colorize(std::string_view tagged, bool color);

/// Breaks lines at spaces to fit `width`. A line that starts with a space stays as it is.
[[nodiscard]] std::string wrap(std::string_view text, std::size_t width);

/// A rule across the terminal, after an empty line and with its line end.
[[nodiscard]] std::string horizontal_rule(const Options& options);

}  // namespace loam::render
