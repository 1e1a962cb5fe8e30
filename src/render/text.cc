#include "render/text.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/unicode.h"

namespace loam::render {
namespace {

struct ColorTag {
  std::string_view tag;
  std::string_view escape;
};
constexpr std::string_view reset_escape = "\x1b[0m";
constexpr std::array<ColorTag, 8> color_tags{{
    {"[reset]", reset_escape},
    {"[bold]", "\x1b[1m"},
    {"[underline]", "\x1b[4m"},
    {"[red]", "\x1b[31m"},
    {"[green]", "\x1b[32m"},
    {"[yellow]", "\x1b[33m"},
    {"[cyan]", "\x1b[36m"},
    {"[dark_gray]", "\x1b[90m"},
}};

void wrap_line(std::string& out, std::string_view line, std::size_t width) {
  std::size_t column = 0;
  for (const std::string_view word : split(line, ' ')) {
    const std::size_t length = count_graphemes(word);
    if (column != 0) {
      const bool fits = column + 1 + length < width;
      out += fits ? ' ' : '\n';
      column = fits ? column + 1 : 0;
    }
    out += word;
    column += length;
  }
}

/// The 8-bit forms of terminal escapes, and what reorders the text around it.
bool is_unpictured_control(char32_t c) {
  return (c >= 0x80 && c <= 0x9F) || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

std::string without_controls(std::string_view text, std::u32string_view kept) {
  constexpr char32_t first_picture = 0x2400;
  constexpr char32_t delete_picture = 0x2421;
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    if (is_unpictured_control(c)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else if (c < ' ' && kept.find(c) == std::u32string_view::npos) {
      append_code_point(out, first_picture + c);
    } else {
      append_code_point(out, c == 0x7F ? delete_picture : c);
    }
  }
  return out;
}

}  // namespace

std::string colorize(std::string_view tagged, bool color) {
  std::string out;
  bool has_tags = false;
  for (std::size_t at = tagged.find('['); at != std::string_view::npos; at = tagged.find('[')) {
    out += tagged.substr(0, at);
    tagged.remove_prefix(at);
    const auto* found = std::ranges::find_if(
        color_tags, [&](const ColorTag& known) { return tagged.starts_with(known.tag); });
    if (found == color_tags.end()) {
      out += '[';
      tagged.remove_prefix(1);
      continue;
    }
    has_tags = true;
    if (color) out += found->escape;
    tagged.remove_prefix(found->tag.size());
  }
  out += tagged;
  if (color && has_tags) out += reset_escape;
  return out;
}

std::string printable(std::string_view text) { return without_controls(text, U"\t\r\n"); }

std::string printable_line(std::string_view text) { return without_controls(text, U"\t"); }

std::string wrap(std::string_view text, std::size_t width) {
  std::string out;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(' ')) {
      out += line;
    } else {
      wrap_line(out, line, width);
    }
    out += '\n';
  }
  out.pop_back();
  return out;
}

std::string horizontal_rule(const Options& options) {
  std::string rule;
  for (std::size_t i = 1; i < options.width; ++i) rule += "─";
  return styled(options.color, "[dark_gray]\n{}", rule) + "\n";
}

}  // namespace loam::render
