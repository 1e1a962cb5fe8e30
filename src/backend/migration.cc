#include "backend/migration.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "state/format.h"

namespace loam::backend {
namespace {

/// One state to copy.
struct Transfer {
  std::string source;  // Workspaces.
  std::string target;
  bool needed = true;  // Not if the target holds the same already.
  bool overwrites = false;
};

Selection in_workspace(Selection selection, const std::string& workspace) {
  selection.workspace = workspace;
  return selection;
}

/// Holds the locks of one workspace at a time: some stores have one lock for all new workspaces.
class Migration {
 public:
  Migration(const Selection& from, Selection& to, const InitOptions& options,
            Diagnostics& diagnostics)
      : from_(from), to_(to), options_(options), diagnostics_(diagnostics) {}

  bool run(bool empty_source) {
    if (!survey()) return false;
    if (std::ranges::any_of(transfers_, &Transfer::needed)) {
      const std::optional<bool> approved = approve();
      if (!approved || !*approved) return approved.has_value();
    }
    if (!std::ranges::all_of(transfers_, [&](const Transfer& each) { return copy(each); })) {
      return false;
    }
    for (const Transfer& each : transfers_) {
      if (each.source == from_.workspace) to_.workspace = each.target;
      if (!empty_source || shares_a_place_ || !each.needed) continue;
      const auto source = open_locked(from_, each.source);
      if (!source || !source->commit({}, diagnostics_)) return false;
    }
    warn_of_states_left();
    return true;
  }

 private:
  std::unique_ptr<Session> open_locked(const Selection& side, const std::string& workspace) {
    return Session::open(in_workspace(side, workspace), {Access::write, "migration", options_.lock},
                         diagnostics_);
  }

  /// Empty if the new backend has no place for it.
  [[nodiscard]] std::string target_of(const std::string& source) const {
    const bool lone = from_.backend->capacity() == Workspaces::only_one;
    switch (to_.backend->capacity()) {
      case Workspaces::any: return lone ? std::string(default_workspace) : source;
      case Workspaces::only_named: return source;
      case Workspaces::only_one: break;
    }
    return lone || source == from_.workspace ? to_.backend->workspaces().front() : "";
  }

  /// Empty after an error.
  std::string name_for_default() {
    std::string name;
    if (options_.ask) {
      name = options_.ask("What should the default workspace be called in the new backend?",
                          "That backend has only named workspaces, and \"default\" has a state.");
    }
    const std::vector<std::string> taken = from_.backend->workspaces();
    if (!name.empty() && std::ranges::find(taken, name) == taken.end()) {
      return check_workspace_name(name, diagnostics_) ? name : "";
    }
    diagnostics_
        .error("backend-needs-workspace-name"_code, "The default workspace needs a new name")
        .because("It has a state, and the new backend has only named workspaces.")
        .fix("Run init where it can ask, and give a name that no other workspace has.");
    return {};
  }

  /// Some stores refuse to read a workspace that they lack.
  bool may_exist(const std::string& target) {
    if (!existing_) {
      existing_ = to_.backend->workspaces();
      hides_existing_ = to_.backend->hides_workspaces();
    }
    return hides_existing_ || std::ranges::find(*existing_, target) != existing_->end();
  }

  bool survey() {
    std::vector<std::string> sources = from_.backend->workspaces();
    if (from_.backend->hides_workspaces()) {
      if (std::ranges::count(sources, from_.workspace) == 0) sources.push_back(from_.workspace);
      diagnostics_.warning("backend-workspaces-hidden"_code, "Some workspaces may be left behind")
          .because(
              "The previous backend denies the list of its workspaces, so Loam knows only of the "
              "default one and the selected one.")
          .fix("If it has others, move each with \"loam state pull\" and \"loam state push\".");
    }
    return std::ranges::all_of(sources, [&](const std::string& each) { return survey(each); });
  }

  bool survey(const std::string& workspace) {
    Transfer transfer{workspace, target_of(workspace)};
    if (!transfer.target.empty() && from_.backend->storage(workspace)->name() ==
                                        to_.backend->storage(transfer.target)->name()) {
      shares_a_place_ = true;
      if (workspace == from_.workspace) to_.workspace = transfer.target;
      return true;
    }
    const auto source = open_locked(from_, workspace);
    if (!source) return false;
    if (source->state().empty()) return true;
    if (transfer.target.empty()) {
      left_.push_back(quote(workspace));
      return true;
    }
    if (transfer.target == default_workspace && to_.backend->capacity() == Workspaces::only_named) {
      transfer.target = name_for_default();
      if (transfer.target.empty()) return false;
    }
    if (may_exist(transfer.target)) {
      const auto target = Session::open(in_workspace(to_, transfer.target), {}, diagnostics_);
      if (!target) return false;
      transfer.needed = source->state().lineage != target->state().lineage ||
                        !state::same_content(source->state(), target->state());
      transfer.overwrites = !target->state().empty();
    }
    transfers_.push_back(std::move(transfer));
    return true;
  }

  /// Nothing after an error.
  std::optional<bool> approve() {
    if (options_.force_copy) return true;
    if (!options_.confirm) {
      diagnostics_
          .error("backend-needs-approval"_code,
                 "Can't ask approval for state migration when interactive input is disabled.")
          .because("The previous backend holds states that the new one lacks.")
          .fix("Add -force-copy to copy them, or run init where it can ask.");
      return std::nullopt;
    }
    std::string explanation;
    for (const Transfer& each : transfers_) {
      if (!each.needed) continue;
      explanation +=
          fmt::format("The workspace {} has a state{}{}.\n", quote(each.source),
                      each.target == each.source ? "" : ", to be copied to " + quote(each.target),
                      each.overwrites ? ", which would OVERWRITE another in the new backend" : "");
    }
    if (!left_.empty())
      explanation += fmt::format("There is no place for {}.\n", join(left_, ", "));
    explanation += R"(Enter "yes" to copy, or "no" to use the new backend as it is.)";
    return options_.confirm("Do you want to copy existing state to the new backend?", explanation);
  }

  bool copy(const Transfer& transfer) {
    if (!transfer.needed) return true;
    const auto source = open_locked(from_, transfer.source);
    const auto target = source ? open_locked(to_, transfer.target) : nullptr;
    if (!target) return false;
    if (!transfer.overwrites && !target->state().empty()) {
      diagnostics_.error("backend-target-changed"_code, "The new backend has changed")
          .because(fmt::format(
              "The workspace {} got a state while Loam was preparing to copy one there.",
              quote(transfer.target)))
          .fix("Run init again to decide about it. The previous backend is as it was.");
      return false;
    }
    if (!target->overwrite(source->state(), diagnostics_)) return false;
    options_.tell(fmt::format("Copied the state of the workspace {}.", quote(transfer.source)));
    return true;
  }

  void warn_of_states_left() {
    if (left_.empty()) return;
    diagnostics_.warning("backend-states-left"_code, "Some workspaces were not copied")
        .because(fmt::format("The new backend holds one state, so it got only the selected "
                             "workspace's. The previous backend still has {}.",
                             join(left_, ", ")));
  }

  const Selection& from_;
  Selection& to_;
  const InitOptions& options_;
  Diagnostics& diagnostics_;
  std::optional<std::vector<std::string>> existing_;  // The new backend's workspaces.
  bool hides_existing_ = false;
  std::vector<Transfer> transfers_;
  std::vector<std::string> left_;
  bool shares_a_place_ = false;
};

}  // namespace

bool migrate_states(const Selection& from, Selection& to, bool empty_source,
                    const InitOptions& options, Diagnostics& diagnostics) {
  return Migration(from, to, options, diagnostics).run(empty_source);
}

}  // namespace loam::backend
