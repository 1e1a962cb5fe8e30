#include "stack/run/unit_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/strings.h"
#include "project/concealment.h"
#include "project/provisional.h"
#include "project/saved_plan.h"
#include "render/plan.h"
#include "stack/run/error_rules.h"
#include "stack/run/outputs.h"
#include "stack/run/planner.h"
#include "stack/run/secret_flow.h"
#include "stack/run/workbench.h"

namespace loam::stack {
namespace {

bool has_managed_objects(const state::State& state) {
  return std::ranges::any_of(state.resources, [](const auto& entry) {
    return entry.first.resource.mode == address::Mode::managed;
  });
}

/// Shares the modules, and outlives the project that loaded them.
std::unique_ptr<config::Config> copy_of(const config::Config& place, const config::Config* parent) {
  auto copy = std::make_unique<config::Config>(config::Config{
      .path = place.path, .parent = parent, .call = place.call, .module = place.module});
  for (const auto& [name, child] : place.children)
    copy->children[name] = copy_of(*child, copy.get());
  return copy;
}

class UnitRun {
 public:
  UnitRun(RunContext& context, const Unit& unit, const CommandLine& command, bool keep_plan)
      : context_(context),
        options_(context.session.options()),
        unit_(unit),
        state_(context.states.at(&unit)),
        command_(command),
        keep_plan_(keep_plan),
        transcript_(context.host.streams(unit.name), context.host.view_options()) {}

  UnitResult run() {
    const std::lock_guard lock(state_.mutex);
    result_.status = guarded([&] { return settle() ? run_with_retries() : 1; });
    if (command_.name() != "plan") state_.stored.reset();
    result_.unit = &unit_;
    result_.outcome =
        is_success(command_.name(), result_.status) ? Outcome::succeeded : Outcome::failed;
    return std::move(result_);
  }

 private:
  int guarded(const std::function<int()>& work) {
    try {
      return work();
    } catch (const std::exception& failure) {
      Diagnostics problem;
      problem.error("unit-failed"_code, "Unit failed")
          .because(fmt::format("Loam could not go on: {}.", failure.what()));
      transcript_.report(std::move(problem));
      return 1;
    }
  }

  bool settle() {
    Diagnostics problems;
    if (auto settled = settle_unit(context_, unit_, command_, problems))
      settled_ = *std::move(settled);
    if (!command_.is_on("show-sensitive")) transcript_.conceal(settled_.secrets);
    if (command_.is_apply() && command_.is_destroy()) check_may_destroy(problems);
    return transcript_.report(std::move(problems));
  }

  void check_may_destroy(Diagnostics& diagnostics) const {
    if (!settled_.settings.is_on("prevent_destroy")) return;
    diagnostics.error("unit-protected"_code, "Unit is protected by prevent_destroy")
        .at(settled_.settings.range_of("prevent_destroy"))
        .because(fmt::format("{} is not destroyed while this is true.", quote(unit_.name)))
        .fix("Set it to false, if the unit is meant to go.");
  }

  /// For a destroy that a saved plan, `extra_arguments` or the environment asks for. The order of
  /// the tree was chosen by the typed command alone.
  void check_untyped_destroy(Diagnostics& diagnostics) const {
    if (command_.is_destroy()) return;
    check_may_destroy(diagnostics);
    const auto waiting = std::ranges::find_if(
        unit_.dependents, [&](const Unit* other) { return context_.states.contains(other); });
    if (options_.ignore_order || waiting == unit_.dependents.end()) return;
    diagnostics.error("destroy-out-of-order"_code, "Cannot destroy a unit before its dependents")
        .because(fmt::format("The plan destroys {}, but {} needs it and would run later.",
                             quote(unit_.name), quote((*waiting)->name)))
        .fix("Add -destroy after apply, which runs the units in reverse.");
  }

  int run_with_retries() {
    const ErrorRules rules{settled_.settings.only("errors"), unit_.directory, options_.auto_retry};
    const ErrorRules::Result ending =
        rules.run(command_, transcript_, context_.session.cancellation(),
                  [&] { return guarded([&] { return attempt(); }); });
    if (ending.is_ignored) {
      result_.note = "an error was ignored";
      result_.counts.reset();
    }
    return ending.status;
  }

  /// `DIRECTORY/UNIT/NAME`, with its folder made.
  [[nodiscard]] std::string file_below(const std::string& directory, std::string_view name) const {
    const std::string folder = resolve_path(directory, replace_all(unit_.name, "../", "__/"));
    create_directories(folder);
    return resolve_path(folder, name);
  }

  [[nodiscard]] CommandLine full_command() const {
    CommandLine command =
        options_.all && command_.is_apply() ? command_.with({"-auto-approve"}) : command_;
    const std::string name = command.name();
    if (options_.plan_directory.empty() || (name != "plan" && name != "apply" && name != "show"))
      return command;
    const std::string file = file_below(options_.plan_directory, "tfplan.tfplan");
    if (name == "plan") return command.with({"-out=" + file});
    command.words.push_back(file);
    return command;
  }

  int attempt() {
    Workbench bench(context_, unit_, settled_.settings, command_, transcript_);
    if (!bench.run_hooks("after_hook", "read-config", false) ||
        !bench.run_hooks("after_hook", "terragrunt-read-config", false) || bench.prepare() != 0)
      return 1;
    Job job = bench.job_for(full_command());
    job.is_foreground = !options_.all;
    if (command_.asks_for_values() || settled_.secrets.empty())
      job.streams.out = job.is_foreground ? nullptr : transcript_.unmasked().out;
    job.make_plan = [this](const project::Run& run, engine::PlanOptions options,
                           Diagnostics& diagnostics) {
      return make_plan(run, std::move(options), diagnostics);
    };
    return take_saved_plan(job) ? bench.run(job) : 1;
  }

  /// Makes a job that would apply a provisional plan one that plans again, within what that shows.
  bool take_saved_plan(Job& job) {
    const std::optional<std::string> name = CommandLine{job.words}.saved_plan();
    if (!name) return true;
    project::Project project({.directory = job.directory,
                              .start_directory = job.directory,
                              .environment = job.environment},
                             context_.session.cancellation());
    Diagnostics reported_by_the_job;
    std::optional<plan::Plan> saved =
        project::load_plan(project, resolve_path(job.directory, *name), *name, reported_by_the_job);
    if (!saved || saved->errored) return true;
    Diagnostics problems;
    if (saved->mode == plan::Mode::destroy) check_untyped_destroy(problems);
    take_note(*saved);
    if (project::is_provisional(*saved)) {
      const Value inputs = settled_.settings.value("inputs");
      for (const auto& [variable, value] : saved->variables) {
        if (inputs.find(variable) == nullptr && value.is_wholly_known())
          job.inputs.emplace(variable, value);
      }
      job.words.erase(std::find(job.words.rbegin(), job.words.rend(), *name).base() - 1);
      job.words = CommandLine{job.words}.with({"-auto-approve"}).words;
      state_.approved = std::make_shared<plan::Plan>(*std::move(saved));
    }
    return transcript_.report(std::move(problems));
  }

  void take_note(const plan::Plan& plan) {
    result_.counts = render::Counts::of(plan);
    result_.has_changes = plan.can_apply();
    state_.secret_outputs = project::concealed_outputs(plan);
  }

  void keep(const plan::Plan& plan, const config::Config& root) {
    result_.plan = std::make_shared<plan::Plan>(plan);
    std::optional<plan::Plan> shown = project::concealed(plan, settled_.secrets);
    result_.shown_plan = shown ? std::make_shared<plan::Plan>(*std::move(shown)) : result_.plan;
    result_.modules = copy_of(root, nullptr);
  }

  std::optional<plan::Plan> make_plan(const project::Run& run, engine::PlanOptions options,
                                      Diagnostics& diagnostics) {
    if (command_.is_apply() && settled_.is_provisional && has_managed_objects(run.state)) {
      diagnostics.error("destroy-without-outputs"_code, "Cannot destroy without the real outputs")
          .because(
              "This unit still has objects, but a dependency has no outputs. With mocks, a "
              "provider might look in the wrong place and take the objects for gone.")
          .fix("Apply the dependency again, and destroy this unit before it.");
      return std::nullopt;
    }
    if (state_.approved) repeat_options(*state_.approved, options);
    if (command_.is_apply() && options.mode == plan::Mode::destroy) {
      check_untyped_destroy(diagnostics);
      if (diagnostics.has_errors()) return std::nullopt;
    }
    std::optional<plan::Plan> plan = plan_unit(run, std::move(options), settled_, diagnostics);
    if (plan) note_secret_flow(settled_.marked_inputs, run.context.config, *plan);
    if (!plan || plan->errored) return plan;
    plan->errored = state_.approved && !check_within_approval(*state_.approved, *plan, diagnostics);
    take_note(*plan);
    if (command_.is_apply()) return plan;

    if (project::has_stand_ins(*plan)) result_.note = "with mock outputs";
    if (keep_plan_) keep(*plan, run.context.config);
    if (!options_.json_plan_directory.empty()) {
      replace_file(file_below(options_.json_plan_directory, "tfplan.json"),
                   render::plan_json(*plan, run.context.config), 0600);
    }
    state_.stored = outputs_of(plan->previous_state);
    if (plan->mode != plan::Mode::destroy) state_.planned = outputs_of(*plan);
    return plan;
  }

  RunContext& context_;
  const Options& options_;
  const Unit& unit_;
  UnitState& state_;
  const CommandLine& command_;
  bool keep_plan_;
  Transcript transcript_;
  Settled settled_;
  UnitResult result_;
};

}  // namespace

UnitResult run_unit(RunContext& context, const Unit& unit, const CommandLine& command,
                    bool keep_plan) {
  return UnitRun(context, unit, command, keep_plan).run();
}

}  // namespace loam::stack
