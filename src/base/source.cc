#include "base/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"

namespace loam {

const std::vector<std::uint32_t>& SourceFile::line_starts() const {
  std::call_once(indexed_, [this] {
    line_starts_.push_back(0);
    for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
      line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
  });
  return line_starts_;
}

Position SourceFile::position(std::uint32_t offset) const {
  const auto& starts = line_starts();
  const auto next = std::upper_bound(starts.begin(), starts.end(), offset);
  const std::size_t before = count_graphemes(text().substr(next[-1], offset - next[-1]));
  return {static_cast<std::uint32_t>(next - starts.begin()),
          static_cast<std::uint32_t>(before + 1)};
}

std::uint32_t SourceFile::line_start(std::uint32_t line) const {
  const auto& starts = line_starts();
  return line - 1 < starts.size() ? starts[line - 1] : static_cast<std::uint32_t>(text_.size());
}

std::string_view SourceFile::line_text(std::uint32_t line) const {
  std::string_view rest = text().substr(line_start(line));
  rest = rest.substr(0, rest.find('\n'));
  if (rest.ends_with('\r')) rest.remove_suffix(1);
  return rest;
}

std::string_view Range::text() const {
  if (file == nullptr || begin > end || begin > file->text().size()) return {};
  return file->text().substr(begin, end - begin);
}

std::string Range::place() const {
  if (file == nullptr) return "an unknown place";
  return fmt::format("{}:{}", file->name(), file->position(begin).line);
}

}  // namespace loam
