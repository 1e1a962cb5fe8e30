#include "base/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/unicode.h"

namespace loam {
namespace {

enum class Quoting : std::uint8_t { message, hcl };

bool is_never_escaped(char c) { return (c > '%' && c <= '~' && c != '\\') || c == ' '; }

std::string quote_as(Quoting style, std::string_view text) {
  // HCL has only the first five of these escapes, and no \x.
  const std::u32string_view named(U"\"\\\n\r\t\a\b\f\v", style == Quoting::hcl ? 5 : 9);
  std::string out = "\"";
  out.reserve(text.size() + 2);
  for (std::size_t at = 0; at < text.size();) {
    if (is_never_escaped(text[at])) {
      out += text[at++];
      continue;
    }
    const std::size_t start = at;
    const char32_t c = next_code_point(text, at);
    const bool one_byte = at - start == 1;
    if (const std::size_t index = named.find(c); index != std::u32string_view::npos) {
      out += '\\';
      out += "\"\\nrtabfv"[index];
    } else if (style == Quoting::message && one_byte && (c < 0x20 || c > 0x7E)) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[start]));
    } else if (!is_printable(c)) {
      const auto number = static_cast<std::uint32_t>(c);
      out += c > 0xFFFF ? fmt::format("\\U{:08x}", number) : fmt::format("\\u{:04x}", number);
    } else {
      append_code_point(out, c);
      const bool opens_template = (c == '$' || c == '%') && text.substr(at).starts_with('{');
      if (style == Quoting::hcl && opens_template) out += static_cast<char>(c);
    }
  }
  return out += '"';
}

/// The number of insertions, deletions and replacements between two names, or `limit` if more.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
  while (!a.empty() && !b.empty() && a[0] == b[0]) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty() || limit == 0) return std::min(a.size() + b.size(), limit);
  return 1 + std::min({edit_distance(a.substr(1), b, limit - 1),
                       edit_distance(a, b.substr(1), limit - 1),
                       edit_distance(a.substr(1), b.substr(1), limit - 1)});
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  if (from.empty()) return std::string(text);
  std::string out;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text, 0, at).append(to);
    text.remove_prefix(at + from.size());
  }
  return out += text;
}

std::string quote(std::string_view text) { return quote_as(Quoting::message, text); }
std::string shell_quote(std::string_view word) {
  return fmt::format("'{}'", replace_all(word, "'", R"('\'')"));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string quote_hcl(std::string_view text) { return quote_as(Quoting::hcl, text); }

std::string closest_name(std::string_view given, std::span<const std::string> candidates) {
  std::string closest;
  std::size_t best = 3;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(given, candidate, best);
    if (distance < best) {
      best = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string did_you_mean(std::string_view given, std::span<const std::string> candidates,
                         std::string_view otherwise) {
  const std::string closest = closest_name(given, candidates);
  return closest.empty() ? std::string(otherwise) : fmt::format("Did you mean {}?", quote(closest));
}

}  // namespace loam
