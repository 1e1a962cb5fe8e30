#include "functions/text.h"

#include <cstring>

#include "base/unicode.h"
#include "functions/support.h"

namespace loam::functions {

std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from) {
  if (from + wanted.size() > text.size()) return std::string_view::npos;
  if (wanted.empty()) return from;
  const void* found = memmem(&text[from], text.size() - from, wanted.data(), wanted.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

std::string replace_text(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  std::size_t copied = 0;
  for (std::size_t at = find_text(text, from, 0); at != std::string_view::npos;) {
    out += text.substr(copied, at - copied);
    append_bounded(out, to);
    copied = at + from.size();
    at = find_text(text, from, from.empty() ? after_code_point(text, at) : copied);
  }
  append_bounded(out, text.substr(copied));
  return out;
}

std::size_t after_code_point(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return offset + 1;
  next_code_point(text, offset);
  return offset;
}

std::string_view first_graphemes(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) end = next_grapheme(text, end);
  return text.substr(0, end);
}

}  // namespace loam::functions
