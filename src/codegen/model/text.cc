#include "codegen/model/text.h"

#include <algorithm>

#include "base/json.h"
#include "base/thread.h"
#include "base/unicode.h"

namespace loam::codegen {

std::string paragraph(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] > ' ' && text[at] <= '~') {
      out += text[at++];
    } else if (const char32_t c = next_code_point(text, at); c > U'~' && is_printable(c)) {
      append_code_point(out, c);
    } else if (!out.empty() && out.back() != ' ') {
      out += ' ';
    }
  }
  if (out.ends_with(' ')) out.pop_back();
  return out;
}

std::string comment_lines(std::string_view text, std::string_view prefix) {
  constexpr std::size_t width = 88;
  std::string out;
  while (!text.empty()) {
    std::size_t end = text.size() <= width ? text.size() : text.rfind(' ', width);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    out.append(prefix).append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return out;
}

std::string literal(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

void add_files(Files& files, const std::vector<UnitFile>& units,
               const std::function<std::string(const UnitFile&)>& write) {
  std::vector<std::string> texts(units.size());
  parallel_for(units.size(), [&](std::size_t i) { texts[i] = write(units[i]); });
  for (std::size_t i = 0; i < units.size(); ++i) files[units[i].path] = std::move(texts[i]);
}

}  // namespace loam::codegen
