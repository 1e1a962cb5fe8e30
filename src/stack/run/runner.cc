#include "stack/run/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <set>

#include "base/strings.h"
#include "base/thread.h"
#include "stack/views/views.h"

namespace loam::stack {
namespace {

using Results = std::vector<UnitResult>;

/// One command over the tree. A unit that is not selected runs nothing, but still passes on the
/// order between its neighbours.
class Pass {
 public:
  Pass(RunContext& context, CommandLine command, bool keep_plans)
      : context_(context),
        options_(context.session.options()),
        command_(std::move(command)),
        keep_plans_(keep_plans) {
    const std::vector<const Unit*>& order = context.tree.order();
    steps_.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      places_[order[i]] = i;
      steps_[i].result.unit = order[i];
      if (options_.ignore_order) continue;
      for (const Unit* needed : order[i]->dependencies) {
        const auto [first, then] = command_.is_destroy() ? std::pair(i, places_.at(needed))
                                                         : std::pair(places_.at(needed), i);
        steps_[first].followers.push_back(then);
        ++steps_[then].waits_for;
      }
    }
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].waits_for == 0) ready_.insert(i);
    }
  }

  /// Before `run`: the unit is not to run, and counts as it did in an earlier pass.
  void hold_back(const UnitResult& earlier) {
    Step& step = steps_[places_.at(earlier.unit)];
    step.result = earlier;
    step.is_held = true;
  }

  Results run() {
    {
      std::deque<Thread> workers;
      for (std::size_t i = 1; i < std::min(options_.parallelism, steps_.size()); ++i)
        workers.emplace_back([this] { work(); });
      work();
    }
    Results results;
    for (const auto& wave : context_.tree.waves()) {
      for (const Unit* unit : wave) results.push_back(std::move(steps_[places_.at(unit)].result));
    }
    for (const Unit* unit : context_.tree.excluded())
      results.push_back({unit, Outcome::excluded, 0, "by an exclude block"});
    return results;
  }

 private:
  struct Step {
    std::vector<std::size_t> followers;
    std::size_t waits_for = 0;
    const Unit* blocker = nullptr;  // One that failed before it.
    bool is_held = false;
    UnitResult result;
  };

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || running_ == 0; });
      if (ready_.empty()) return;
      Step& step = steps_[ready_.extract(ready_.begin()).value()];
      const Unit& unit = *step.result.unit;
      if (unit.is_selected && !step.is_held && may_start(step)) {
        ++running_;
        lock.unlock();
        UnitResult result = run_unit(context_, unit, command_, keep_plans_);
        lock.lock();
        --running_;
        step.result = std::move(result);
      }
      finish(step);
      changed_.notify_all();
    }
  }

  /// If not, notes why.
  bool may_start(Step& step) const {
    std::string& note = step.result.note;
    if (step.blocker != nullptr) {
      note = step.blocker->name + " failed";
    } else if (context_.session.cancellation().requested()) {
      note = "interrupted";
    } else if (has_failed_ && options_.fail_fast) {
      note = "by --fail-fast";
    }
    return note.empty();
  }

  void finish(const Step& step) {
    const bool is_failure = step.result.outcome == Outcome::failed;
    has_failed_ = has_failed_ || is_failure;
    for (const std::size_t index : step.followers) {
      Step& next = steps_[index];
      if (next.blocker == nullptr && !options_.ignore_errors)
        next.blocker = is_failure ? step.result.unit : step.blocker;
      if (--next.waits_for == 0) ready_.insert(index);
    }
  }

  RunContext& context_;
  const Options& options_;
  CommandLine command_;
  bool keep_plans_;
  std::map<const Unit*, std::size_t> places_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::vector<Step> steps_;
  std::set<std::size_t> ready_;
  std::size_t running_ = 0;
  bool has_failed_ = false;
};

bool check_command(const Options& options, Diagnostics& diagnostics) {
  static constexpr std::array about_one_object{"console", "force-unlock", "import", "taint",
                                               "untaint"};
  const std::string name = options.command.name();
  if (name == "init" && options.command.is_on("fix")) {
    diagnostics.error("fix-in-working-copy"_code, "Cannot fix a unit's module")
        .because("A unit runs in a copy of its module, where the edit would be lost.")
        .fix("Run it in the module's own folder, with LOAM_NO_TERRAGRUNT=1 if that is the unit's.");
    return false;
  }
  if (!options.all || std::ranges::count(about_one_object, name) == 0) return true;
  diagnostics.error("command-needs-one-unit"_code, "Cannot run this command in every unit")
      .because(fmt::format("{} is about one state.", quote(name)))
      .fix("Run it in that unit's folder, without --all.");
  return false;
}

/// Plans the tree and asks. Each unit is then held to the plan that was shown. False if nothing is
/// to be applied.
bool obtain_approval(RunContext& context, Pass& applying) {
  const CommandLine& command = context.session.options().command;
  const Results plans = Pass(context, command.preview(), true).run();
  for (auto& [unit, state] : context.states) state.planned.reset();
  for (UnitResult result : plans) {
    if (result.outcome == Outcome::excluded) continue;
    if (result.outcome == Outcome::succeeded && result.plan) {
      context.states.at(result.unit).approved = result.plan;
      continue;
    }
    if (result.note.empty()) result.note = "while planning";
    applying.hold_back(result);
  }
  if (context.session.cancellation().requested()) return false;
  if (std::ranges::none_of(plans,
                           [](const UnitResult& each) { return each.plan && each.has_changes; }))
    return true;
  return context.host.confirm(results_table(plans, "plan"),
                              command.is_destroy()
                                  ? "Do you really want to destroy all resources of these units?"
                                  : "Do you want to perform these actions in these units?");
}

}  // namespace

std::optional<Results> run_tree(RunContext& context, Diagnostics& diagnostics) {
  const Options& options = context.session.options();
  if (!check_command(options, diagnostics)) return std::nullopt;
  const bool applies_tree = options.all && options.command.is_apply();
  if (applies_tree) check_before_applying(context, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;

  Pass pass(context, options.command, options.keep_plans);
  const bool is_approved = options.command.saved_plan() || options.command.is_on("auto-approve") ||
                           (!options.plan_directory.empty() && options.command.name() == "apply");
  if (applies_tree && options.ask_first && !is_approved && !obtain_approval(context, pass))
    return std::nullopt;
  return pass.run();
}

}  // namespace loam::stack
