#include "upgrade/providers/constraint_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/strings.h"
#include "upgrade/providers/constraints.h"

namespace loam::upgrade {
namespace {

/// One constraint, with what the root modules that use it ask of it.
struct SharedDemand {
  const Demand* demand = nullptr;
  std::set<Version> targets;
  bool is_inside = false;       // Of a root module that uses it.
  bool must_admit_old = false;  // One of them stays at its release.

  /// Empty if it may stay.
  [[nodiscard]] std::string rewritten() const {
    if (targets.empty()) return {};
    const bool moves = is_inside && !must_admit_old && targets.size() == 1;
    std::string text =
        admitting(demand->constraint, *targets.rbegin(), moves ? Rewrite::move : Rewrite::widen);
    return text == demand->constraint ? "" : text;
  }
};

/// By file, then by offset.
using SharedDemands = std::map<std::string, std::map<std::uint32_t, SharedDemand>>;

SharedDemands gather_demands(const std::list<Root>& roots) {
  SharedDemands all;
  for (const Root& root : roots) {
    for (const auto& [provider, demands] : root.demands) {
      const auto move = root.moves.find(provider);
      for (const Demand& demand : demands) {
        if (demand.path.empty()) continue;
        SharedDemand& shared = all[demand.path][demand.range.begin];
        shared.demand = &demand;
        shared.is_inside |= demand.path.starts_with(root.directory + "/");
        shared.must_admit_old |= move == root.moves.end();
        if (move != root.moves.end()) shared.targets.insert(move->second.to);
      }
    }
  }
  return all;
}

}  // namespace

std::string edit_constraints(const std::list<Root>& roots, WorkingCopy& copy,
                             const std::string& shown_from, Diagnostics& diagnostics) {
  std::string report;
  for (const auto& [path, demands] : gather_demands(roots)) {
    const std::string_view old = demands.begin()->second.demand->range.file->text();
    const std::string name = relative_path(shown_from, path);
    std::string text;
    std::uint32_t done = 0;
    for (const auto& [offset, shared] : demands) {
      const std::string constraint = shared.rewritten();
      if (constraint.empty()) continue;
      const Range range = constraint_range(shared.demand->range);
      text += fmt::format("{}{}", old.substr(done, range.begin - done), quote(constraint));
      done = range.end;
      report += fmt::format("{}:{}: {} -> {}\n", name, range.file->position(range.begin).line,
                            quote(shared.demand->constraint), quote(constraint));
    }
    if (text.empty()) continue;
    // What comes before the text as it was read can only be a byte order mark.
    const std::string bytes = read_file(copy.path(copy.track(path)));
    if (bytes.ends_with(old)) {
      copy.write(path, fmt::format("{}{}{}", bytes.substr(0, bytes.size() - old.size()), text,
                                   old.substr(done)));
    } else {
      diagnostics.error("upgrade-cannot-edit"_code, "Cannot rewrite a version constraint")
          .because(fmt::format("{} is not in UTF-8, or has changed since it was read.", name))
          .fix("Save it as UTF-8.");
    }
  }
  return report.empty() ? "They allow it as they are." : report;
}

}  // namespace loam::upgrade
