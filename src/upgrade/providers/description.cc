#include "upgrade/providers/description.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/hash.h"
#include "base/strings.h"
#include "render/markdown_code.h"
#include "render/text.h"
#include "upgrade/diff/views.h"

namespace loam::upgrade {
namespace {

constexpr std::size_t other_changes_in_commit = 40;

struct Span {
  std::set<Version> from;
  std::set<Version> to;
};

std::map<address::Provider, Span> spans_of(const std::list<Root>& roots) {
  std::map<address::Provider, Span> spans;
  for (const Root& root : roots) {
    for (const auto& [provider, move] : root.moves) {
      spans[provider].from.insert(move.from.version);
      spans[provider].to.insert(move.to);
    }
  }
  return spans;
}

}  // namespace

std::string upgrade_subject(const std::list<Root>& roots) {
  const auto spans = spans_of(roots);
  if (spans.size() > 1) return fmt::format("{} providers", spans.size());
  const auto& [provider, span] = *spans.begin();
  std::string text = provider.short_text();
  if (span.from.size() == 1) text += " from " + span.from.begin()->text();
  if (span.to.size() == 1) text += " to " + span.to.begin()->text();
  return text;
}

std::string branch_name(const std::list<Root>& roots) {
  std::vector<std::string> names;
  for (const auto& [provider, span] : spans_of(roots)) {
    names.push_back(fmt::format("{}-to-v{}", provider.type, span.to.rbegin()->text()));
  }
  // The same upgrade gets the same name, so that a scheduled job does not offer it twice.
  return names.size() == 1
             ? "upgrade-" + names[0]
             : "upgrade-providers-" + to_hex(digest(Digest::sha256, join(names, " "))).substr(0, 8);
}

std::string commit_message(const std::list<Root>& roots) {
  std::string text = fmt::format("Upgrade {}\n", upgrade_subject(roots));
  for (const Root& root : roots) {
    if (root.moves.empty()) continue;
    if (roots.size() > 1) {
      text += fmt::format("\n## {}\n", render::code_span(render::printable_line(root.name)));
    }
    for (const SchemaDiff& diff : root.diffs) {
      text += "\n" + diff_markdown(diff, other_changes_in_commit);
    }
    text += "\n### Plan\n\n";
    text += root.plan_summary.empty()
                ? "The configuration is valid. It was not planned.\n"
                : fmt::format("{0}\n{1}\n{0}\n", render::fence_for(root.plan_summary, 3),
                              trim(root.plan_summary));
  }
  return text;
}

}  // namespace loam::upgrade
