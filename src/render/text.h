#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "render/options.h"

namespace loam::render {

/// Turns tags such as `[bold]`, `[green]` and `[reset]` into escape codes and ends with a reset,
/// or drops them if colour is off. Only for text of our own: a user's could hold such a tag.
[[nodiscard]] std::string colorize(std::string_view tagged, bool color);

/// Colours `tagged` and then fills in its `{}`, so the arguments may be a user's text.
template <typename... Arguments>
[[nodiscard]] std::string styled(bool color, std::string_view tagged,
                                 const Arguments&... arguments) {
  return fmt::vformat(colorize(tagged, color), fmt::make_format_args(arguments...));
}

/// Swaps control characters, but for tabs and line ends, for their pictures such as `␛`, so that
/// a user's text cannot steer the terminal. Those without a picture, such as the ones that turn
/// the direction of writing, become `\u202e`.
[[nodiscard]] std::string printable(std::string_view text);

/// The same with line ends swapped too, so that the text stays on its line.
[[nodiscard]] std::string printable_line(std::string_view text);

/// Breaks lines at spaces to fit `width`. A line that starts with a space stays as it is.
[[nodiscard]] std::string wrap(std::string_view text, std::size_t width);

/// A rule across the terminal, after an empty line and with its line end.
[[nodiscard]] std::string horizontal_rule(const Options& options);

}  // namespace loam::render
