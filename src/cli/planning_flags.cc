#include "cli/planning_flags.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "base/text_input.h"
#include "cli/program.h"
#include "cli/shared_flags.h"
#include "project/operations.h"

namespace loam::cli {
namespace {

using Targets = std::vector<address::Target>;

std::string first_cause(const Diagnostics& problems) {
  return problems.empty() ? "" : problems.begin()->detail;
}

/// One address a line; empty lines and those that start with `#` do not count.
void read_target_file(Invocation& invocation, const std::string& name, Targets& targets) {
  const SourcePtr source = read_source(invocation.path(name), name, invocation.diagnostics);
  if (!source) return;
  for (const std::string_view whole_line : split(source->text(), '\n')) {
    const std::string_view line = trim(whole_line);
    if (line.empty() || line.starts_with('#')) continue;
    Diagnostics problems;
    if (auto target = address::parse_target_or_pattern(line, problems))
      targets.push_back(*std::move(target));
    const auto begin = static_cast<std::uint32_t>(line.data() - source->text().data());
    for (Diagnostic& problem : problems) {
      problem.context = {};
      problem.at({source.get(), begin, begin + static_cast<std::uint32_t>(line.size())});
    }
    invocation.diagnostics.append(std::move(problems));
  }
}

Targets read_targets(Invocation& invocation, const std::string& flag) {
  Targets targets;
  for (const std::string& text : invocation.arguments.all(flag)) {
    Diagnostics problems;
    if (auto target = address::parse_target_or_pattern(text, problems)) {
      targets.push_back(*std::move(target));
      continue;
    }
    invocation.diagnostics
        .error("invalid-target-flag"_code, fmt::format("Invalid {} {}", flag, quote(text)))
        .because(first_cause(problems))
        .fix(
            "Name a module, resource or instance, such as 'module.net.aws_subnet.all[\"a\"]'. "
            "The single quotes keep a shell from removing the double ones.");
  }
  for (const std::string& name : invocation.arguments.all(flag + "-file")) {
    read_target_file(invocation, name, targets);
  }
  return targets;
}

void read_replacements(Invocation& invocation, engine::PlanOptions& options) {
  for (const std::string& text : invocation.arguments.all("replace")) {
    Diagnostics problems;
    if (const auto target = address::parse_target_or_pattern(text, problems);
        target && target->pattern) {
      options.replace_patterns.push_back(*target->pattern);
      continue;
    }
    std::optional<address::Instance> instance = address::parse_instance(text, problems);
    if (instance && instance->resource.mode == address::Mode::managed) {
      options.replace.push_back(*std::move(instance));
      continue;
    }
    invocation.diagnostics
        .error("invalid-replace-flag"_code,
               fmt::format("Invalid force-replace address {}", quote(text)))
        .because(instance ? "Only managed resources can be replaced." : first_cause(problems))
        .fix("Name one instance of a resource block, such as 'aws_instance.web[0]'.");
  }
}

void check_plan_options(const engine::PlanOptions& options, const Arguments& arguments,
                        Diagnostics& diagnostics) {
  const bool has_targets = arguments.has("target") || arguments.has("target-file");
  if (has_targets && (arguments.has("exclude") || arguments.has("exclude-file"))) {
    diagnostics.error("target-with-exclude"_code, "Invalid combination of arguments")
        .because("A plan can name what it includes or what it leaves out, but not both.")
        .fix("Use only the -target options, or only the -exclude options.");
  } else if (has_targets && options.targets.empty() && !diagnostics.has_errors()) {
    diagnostics.warning("empty-target-file"_code, "Nothing is targeted")
        .because("-target-file names no address, so this run covers everything.")
        .fix("Skip the command when the list is empty, or stop it with -warnings-as-errors.");
  }
  if (arguments.on("destroy") && arguments.on("refresh-only")) {
    diagnostics.error("conflicting-plan-modes"_code, "Incompatible plan mode options")
        .because("-destroy removes every object, while -refresh-only changes none.")
        .fix("Use one of the two.");
  } else if (options.mode == plan::Mode::refresh_only && !options.refresh) {
    diagnostics.error("refresh-only-without-refresh"_code, "Incompatible refresh options")
        .because("-refresh-only with -refresh=false leaves nothing to do.")
        .fix("Use one of the two.");
  } else if (options.minimal_refresh &&
             (options.mode == plan::Mode::refresh_only || !options.refresh)) {
    diagnostics.error("minimal-refresh-conflict"_code, "Incompatible refresh options")
        .because(
            "-minimal-refresh reads what would change, and goes with neither -refresh-only nor "
            "-refresh=false.")
        .fix("Use one of them.");
  }
}

}  // namespace

Flags targeting_flags() {
  return {
      text_flag("target", "ADDRESS",
                "Work only on this module, resource or instance, and on what it depends on. A * "
                "matches any name or key. May be repeated."),
      text_flag("target-file", "FILE", "As -target, for each line of a file."),
      text_flag("exclude", "ADDRESS",
                "Leave out this module, resource or instance, and what depends on it. May be "
                "repeated."),
      text_flag("exclude-file", "FILE", "As -exclude, for each line of a file."),
  };
}

Flags planning_flags() {
  return combine(
      {{switch_flag("destroy", "Plan to destroy every object in the state."),
        switch_flag("refresh-only", "Plan only to bring the state up to date with the objects."),
        default_on_flag("refresh", "Trust the state, and do not ask providers what has changed."),
        switch_flag("minimal-refresh", "Ask providers only about the objects that would change."),
        text_flag("replace", "ADDRESS",
                  "Replace this instance even if it is up to date. A * matches any name or key.")},
       targeting_flags()});
}

Flags run_flags() {
  return combine(
      {variable_flags(),
       program_flags(),
       input_flags(),
       locking_flags(),
       parallelism_flags(),
       state_writing_flags(),
       sensitive_flags(),
       {switch_flag("strict-providers",
                    "Fail if a provider returns a value where it had planned none."),
        switch_flag("timings", "At the end, show the slowest operations and the critical path."),
        default_on_flag("live", "On a terminal, show no progress below the output."),
        switch_flag("json", "Print one JSON event a line. Implies -input=false.")}});
}

std::optional<engine::PlanOptions> read_plan_options(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  engine::PlanOptions options{.refresh = arguments.on("refresh", true),
                              .targets = read_targets(invocation, "target"),
                              .excludes = read_targets(invocation, "exclude"),
                              .minimal_refresh = arguments.on("minimal-refresh"),
                              .generate_config = !arguments.text("generate-config-out").empty()};
  read_replacements(invocation, options);
  if (arguments.on("destroy")) options.mode = plan::Mode::destroy;
  if (arguments.on("refresh-only")) options.mode = plan::Mode::refresh_only;
  check_plan_options(options, arguments, invocation.diagnostics);
  if (invocation.failed()) return std::nullopt;
  return options;
}

std::optional<plan::Plan> make_plan_unseen(Invocation& invocation, const project::Run& run,
                                           const engine::PlanOptions& options) {
  return invocation.job != nullptr && invocation.job->make_plan
             ? invocation.job->make_plan(run, options, invocation.diagnostics)
             : project::make_plan(run, options, invocation.diagnostics);
}

std::optional<plan::Plan> make_plan(Invocation& invocation, const project::Run& run,
                                    const engine::PlanOptions& options) {
  const bool refreshes_all = options.refresh && !options.minimal_refresh &&
                             options.targets.empty() && options.excludes.empty();
  const render::PhaseScope phase(
      invocation.view(), refreshes_all ? render::Phase::refreshing(run.state) : render::Phase{});
  std::optional<plan::Plan> plan = make_plan_unseen(invocation, run, options);
  if (plan && invocation.failed()) plan->errored = true;
  return plan;
}

}  // namespace loam::cli
