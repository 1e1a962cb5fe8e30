#include "server/forge/markdown.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/strings.h"
#include "render/markdown_code.h"
#include "render/text.h"

namespace loam::server::forge {
namespace {

/// A line, or a folded diff with the line that can stand for it.
struct PlanPiece {
  std::string text;
  std::string brief;
};

std::vector<PlanPiece> pieces_of(std::string_view plan) {
  constexpr std::string_view opening = "<details><summary>";
  std::vector<PlanPiece> pieces;
  bool folded = false;
  for (std::string_view line : split(plan, '\n')) {
    if (!folded) pieces.emplace_back();
    pieces.back().text += std::string(line) + "\n";
    // No line of a diff starts with a tag.
    if (line == "</details>") folded = false;
    if (!line.starts_with(opening)) continue;
    folded = true;
    line.remove_prefix(opening.size());
    pieces.back().brief = fmt::format("- {}\n", line.substr(0, line.rfind("</summary>")));
  }
  return pieces;
}

}  // namespace

std::string quoted_block(std::string_view text, std::size_t limit) {
  std::string lines = "\n" + render::printable(replace_all(text, "\r", ""));
  // GitLab takes a line that starts with a slash for a command, and old releases misread fences.
  lines = replace_all(lines, "\n/", "\n /");
  while (lines.ends_with('\n')) lines.pop_back();
  const std::string fence = render::fence_for(lines, 3);
  constexpr std::string_view cut = "\n[cut short]";
  const std::size_t frame = (2 * fence.size()) + std::string_view("text\n\n\n").size();
  if (lines.size() + frame > limit) {
    if (limit <= frame + cut.size()) return {};
    std::size_t end = limit - frame - cut.size();
    while ((static_cast<unsigned char>(lines[end]) & 0xc0U) == 0x80U) --end;
    lines.replace(end, std::string::npos, cut);
  }
  return lines.empty() ? "" : fmt::format("{0}text{1}\n{0}\n\n", fence, lines);
}

std::string shortened_plan(std::string_view plan, std::size_t limit) {
  if (plan.size() <= limit) return std::string(plan);
  constexpr std::string_view apology =
      "\n**Shortened to fit.** The web interface has the whole plan.\n";
  if (limit < apology.size()) return {};
  const std::size_t room = limit - apology.size();

  std::vector<PlanPiece> pieces = pieces_of(plan);
  std::size_t size = plan.size() + 1;
  for (std::size_t i = pieces.size(); i-- > 0 && size > room;) {
    if (pieces[i].brief.empty()) continue;
    size -= pieces[i].text.size() - pieces[i].brief.size();
    pieces[i].text = std::move(pieces[i].brief);
  }
  std::string out;
  for (const PlanPiece& piece : pieces) {
    if (out.size() + piece.text.size() > room) break;
    if (piece.text != "\n" || !out.ends_with("\n\n")) out += piece.text;
  }
  return out + std::string(apology);
}

}  // namespace loam::server::forge
