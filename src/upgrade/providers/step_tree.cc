#include "upgrade/providers/step_tree.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "render/text.h"

namespace loam::upgrade {

void StepTree::title(std::string_view text) const {
  print_(render::styled(color_, "[bold]{}", render::printable_line(text)) + "\n");
}

void StepTree::step(std::string_view title) {
  print_(render::styled(color_, "├─ [bold]{}", title) + "\n");
  indent_ = "│    ";
}

void StepTree::branch(std::string_view title, bool is_last) {
  print_(fmt::format("│  {} {}\n", is_last ? "└─" : "├─", render::printable_line(title)));
  indent_ = is_last ? "│       " : "│  │    ";
}

void StepTree::details(std::string_view lines) const {
  if (trim(lines).empty()) return;
  std::string text;
  for (const std::string_view line : split(trim(lines), '\n')) {
    text += fmt::format("{}{}\n", line.empty() ? trim(indent_) : std::string_view(indent_), line);
  }
  print_(text);
}

void StepTree::end(std::string_view text, bool failed) const {
  print_(render::styled(color_, failed ? "└─ [bold][red]{}" : "└─ [bold][green]{}", text) + "\n");
}

}  // namespace loam::upgrade
