#include "upgrade/providers/upgrade.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <set>

#include "base/paths.h"
#include "base/strings.h"
#include "codegen/codegen.h"
#include "upgrade/landing/git.h"
#include "upgrade/providers/choice.h"
#include "upgrade/providers/constraint_edits.h"
#include "upgrade/providers/description.h"
#include "upgrade/providers/operands.h"
#include "upgrade/providers/step_tree.h"

namespace loam::upgrade {
namespace {

constexpr std::size_t most_files_listed = 20;

struct UpgradeStep {
  std::string_view title;
  std::string_view command;  // What follows `loam`, or empty.
  std::string_view advice;
};

/// The steps that each root module with a move goes through, once its constraints are rewritten.
struct RootStep {
  UpgradeStep step;
  std::string (Root::*run)(Diagnostics&);
};
constexpr std::array<RootStep, 6> root_steps{{
    {{"Install and lock", "init -upgrade",
      "Check the source of the package, or choose another release with -to."},
     &Root::lock},
    {{"Compare the schemas", "providers schema -json",
      "Both releases must be installable and start on this machine."},
     &Root::compare_schemas},
    {{"Regenerate the SDKs", "sdk generate", "Mend loam.hcl or the SDK's folder."},
     &Root::regenerate_sdks},
    {{"Run the program", "",
      "Adapt the program to the schema changes above, or stop at an earlier release with -to."},
     &Root::run_program},
    {{"Validate", "validate",
      "Adapt the lines that the schema changes touch and give -allow-dirty, or stop at an earlier "
      "release with -to."},
     &Root::validate},
    {{"Plan", "plan",
      "Supply the variables and credentials that it needs, or leave it out with -plan=false."},
     &Root::plan},
}};

class ProviderUpgrade {
 public:
  ProviderUpgrade(const UpgradeOptions& options, Operands operands,
                  const Cancellation& cancellation, Diagnostics& diagnostics)
      : options_(options),
        environment_(options.project.environment),
        operands_(std::move(operands)),
        cancellation_(cancellation),
        diagnostics_(diagnostics),
        tree_(options.print, options.color),
        copy_(environment_) {
    for (const std::string& directory : operands_.directories) {
      roots_.emplace_back(directory, options, copy_, cancellation);
    }
  }

  std::optional<FailedStep> run() {
    tree_.title("Upgrade " + (operands_.provider.empty() ? "all providers" : operands_.provider));
    const bool chosen = check_work_tree() && load() && choose();
    if (chosen &&
        std::ranges::all_of(roots_, [](const Root& root) { return root.moves.empty(); })) {
      tree_.end("There is nothing to upgrade.", false);
    } else if (chosen && rehearse() && land()) {
      tree_.end(fmt::format("{} {}.", options_.dry_run ? "Would upgrade" : "Upgraded",
                            upgrade_subject(roots_)),
                false);
    } else {
      tree_.end(fmt::format("Failed: {}.", failure_->title), true);
    }
    return failure_;
  }

 private:
  using Work = std::function<std::string(Diagnostics&)>;

  /// Runs a step, or its part for a root module, and shows what it has to tell.
  bool attempt(const UpgradeStep& step, const Root* root, const Work& work) {
    Diagnostics found;
    try {
      if (has_landed_ || !cancellation_.requested()) tree_.details(original_paths(work(found)));
    } catch (const std::runtime_error& error) {
      found.error("upgrade-io-failed"_code, "Failed to read or write a file")
          .because(fmt::format("Loam {}.", error.what()));
    }
    if (!has_landed_ && cancellation_.requested()) {
      found = {};
      report_interrupted(found);
    }
    for (Diagnostic& problem : found) {
      if (root != nullptr) codegen::point_at_program(copy_.path(root->directory), problem);
      problem.detail = original_paths(problem.detail);
      problem.remedy = original_paths(problem.remedy);
    }
    if (found.has_errors()) note_failure(step, root);
    diagnostics_.append(std::move(found));
    return !failure_;
  }

  [[nodiscard]] std::string original_paths(const std::string& text) const {
    return replace_all(text, copy_.root(), "");
  }

  void note_failure(const UpgradeStep& step, const Root* root) {
    const std::string place = root == nullptr || root->name == "." ? "" : root->name;
    failure_ = {std::string(step.title) + (place.empty() ? "" : " in " + place)};
    if (cancellation_.requested()) return;
    failure_->advice = step.advice;
    if (step.command.empty()) return;
    failure_->command =
        fmt::format("loam {}{}", place.empty() ? "" : "-chdir=" + place + " ", step.command);
    tree_.details("$ " + failure_->command);
  }

  bool once(const UpgradeStep& step, const Work& work) {
    tree_.step(step.title);
    return attempt(step, nullptr, work);
  }

  bool for_each_root(const UpgradeStep& step, bool only_moving,
                     const std::function<std::string(Root&, Diagnostics&)>& work) {
    std::vector<Root*> chosen;
    for (Root& root : roots_) {
      if (!only_moving || !root.moves.empty()) chosen.push_back(&root);
    }
    tree_.step(step.title);
    return std::ranges::all_of(chosen, [&](Root* root) {
      if (roots_.size() > 1) tree_.branch(root->name, root == chosen.back());
      return attempt(step, root, [&](Diagnostics& found) { return work(*root, found); });
    });
  }

  bool check_work_tree() {
    return options_.dry_run || once({"Check the work tree"}, [&](Diagnostics& found) {
             landing_ = Landing::begin(operands_.directories, environment_, found);
             if (!landing_ || options_.allow_dirty) return "";
             work_tree_ = WorkTree::around(operands_.directories.front(), environment_);
             if (!require_clean_work_trees(operands_.directories, environment_, found)) return "";
             if (options_.branch) require_one_work_tree(operands_.directories, found);
             return work_tree_ ? "It is clean." : "There is no Git repository.";
           });
  }

  void require_one_work_tree(const std::vector<std::string>& folders, Diagnostics& found) const {
    for (const std::string& folder : folders) {
      const std::optional<WorkTree> tree = WorkTree::around(folder, environment_);
      if (tree && work_tree_ && tree->root() == work_tree_->root()) continue;
      found.error("upgrade-needs-repository"_code, "Cannot commit the upgrade")
          .because(fmt::format("{} is in {} Git repository.", folder, tree ? "another" : "no"))
          .fix("Leave out -branch.");
      return;
    }
  }

  bool load() {
    return for_each_root({"Copy and read the configuration", "init",
                          "The directory must work as it is. Without access to its backend, give "
                          "-plan=false."},
                         false, &Root::load);
  }

  bool choose() {
    bool is_required = operands_.provider.empty();
    return for_each_root({"Choose the versions"}, false, [&](Root& root, Diagnostics& found) {
      const std::string text = choose_releases(root, operands_.provider, options_, found);
      is_required = is_required || !text.empty();
      if (!is_required && &root == &roots_.back() && !found.has_errors()) {
        found.error("provider-not-required"_code, "Invalid provider argument")
            .because(
                fmt::format("{} is no folder, and no provider that the configuration requires.",
                            quote(operands_.provider)))
            .fix("Run loam providers to see those that it does.");
      }
      return text.empty() && !found.has_errors() ? "There is none to choose." : text;
    });
  }

  bool rehearse() {
    const bool edited = once({"Update the constraints"}, [&](Diagnostics& found) {
      return edit_constraints(roots_, copy_, options_.project.directory, found);
    });
    return edited && std::ranges::all_of(root_steps, [&](const RootStep& next) {
             return for_each_root(next.step, true, next.run);
           });
  }

  [[nodiscard]] std::string list_files(const FileChanges& changes) const {
    std::vector<std::string> lines;
    for (const FileChange& change : changes) {
      lines.push_back(relative_path(options_.project.directory, change.path) +
                      (!change.after   ? " (removed)"
                       : change.before ? ""
                                       : " (new)"));
    }
    if (lines.size() > most_files_listed) {
      lines.resize(most_files_listed);
      lines.push_back(fmt::format("and {} more", changes.size() - most_files_listed));
    }
    return join(lines, "\n");
  }

  /// Local modules and SDKs may lie in other repositories than the root modules do.
  bool may_write(const FileChanges& changes, Diagnostics& found) const {
    std::set<std::string> folders;
    for (const FileChange& change : changes) folders.insert(parent_path(change.path));
    std::vector<std::string> others;
    for (const std::string& folder : folders) {
      const std::optional<WorkTree> tree = WorkTree::around(folder, environment_);
      if (!tree || !work_tree_ || tree->root() != work_tree_->root()) others.push_back(folder);
    }
    if (options_.branch) require_one_work_tree(others, found);
    if (found.has_errors()) return false;
    return options_.branch
               ? work_tree_->require_can_commit(branch_name(roots_), found)
               : options_.allow_dirty || require_clean_work_trees(others, environment_, found);
  }

  bool land() {
    FileChanges changes;
    const UpgradeStep write{options_.dry_run ? "List the files that would change"
                                             : "Write the files"};
    const bool written = once(write, [&](Diagnostics& found) {
      changes = copy_.changes();
      has_landed_ =
          !options_.dry_run && may_write(changes, found) && landing_->land(changes, found);
      return found.has_errors() ? "" : list_files(changes);
    });
    if (!written || options_.dry_run) return written;
    if (options_.branch &&
        !once({"Commit"}, [&](Diagnostics& found) { return commit(changes, found); })) {
      return false;
    }
    return for_each_root({"Install in the working directory"}, true, &Root::install);
  }

  std::string commit(const FileChanges& changes, Diagnostics& found) const {
    std::vector<std::string> paths;
    paths.reserve(changes.size());
    for (const FileChange& change : changes) {
      paths.push_back(relative_path(work_tree_->root(), change.path));
    }
    const std::string branch = branch_name(roots_);
    if (work_tree_->commit(branch, paths, original_paths(commit_message(roots_)), found)) {
      return fmt::format("On the new branch {}. Nothing was pushed.", branch);
    }
    return landing_->take_back(changes, found) ? "The files were put back." : "";
  }

  const UpgradeOptions& options_;
  const Environment& environment_;
  const Operands operands_;
  const Cancellation& cancellation_;
  Diagnostics& diagnostics_;
  StepTree tree_;
  WorkingCopy copy_;
  std::list<Root> roots_;
  std::optional<Landing> landing_;
  std::optional<WorkTree> work_tree_;  // Of the first root module.
  bool has_landed_ = false;            // From then on an interrupt does not stop it.
  std::optional<FailedStep> failure_;
};

}  // namespace

std::optional<FailedStep> upgrade_providers(const UpgradeOptions& options,
                                            const Cancellation& cancellation,
                                            Diagnostics& diagnostics) {
  std::optional<Operands> operands = read_operands(options, diagnostics);
  if (!operands) return std::nullopt;
  return ProviderUpgrade(options, *std::move(operands), cancellation, diagnostics).run();
}

void report_failed_step(const FailedStep& step, Diagnostics& diagnostics) {
  const std::string command =
      step.command.empty()
          ? ""
          : fmt::format(" In a copy of the files, it did what this does:\n\n  $ {}\n\n",
                        step.command);
  diagnostics.error("upgrade-failed"_code, "The upgrade has changed nothing")
      .because(fmt::format("The step {} failed.{}Its output is above.", quote(step.title),
                           command.empty() ? " " : command))
      .fix(step.advice);
}

}  // namespace loam::upgrade
