#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/strings.h"
#include "engine/analysis/dependencies.h"
#include "engine/applying/apply_order.h"
#include "engine/planning/passes.h"
#include "engine/planning/removals.h"
#include "engine/planning/stored_providers.h"
#include "engine/run/provider_settings.h"
#include "engine/validation.h"

namespace loam::engine {
namespace {

plan::Plan blank_plan(const config::Module& root, const PlanOptions& options) {
  plan::Plan plan{.mode = options.mode, .targets = options.targets, .excludes = options.excludes};
  for (const auto& [name, variable] : root.variables) {
    const auto given = options.variables.find(name);
    if (variable.ephemeral) {
      if (given != options.variables.end()) plan.ephemeral_variables.push_back(name);
    } else if (given != options.variables.end()) {
      plan.variables[name] = given->second.value;
    } else if (variable.default_value) {
      plan.variables[name] = *variable.default_value;
    }
  }
  return plan;
}

void check_selection(const Selection& selection, const Moves& moves, Diagnostics& diagnostics) {
  if (!selection.is_partial()) return;
  std::set<std::string> left_out;
  for (const auto& [now, before] : moves.origins()) {
    for (const address::Instance* end : {&now, &before}) {
      if (!selection.names(*end)) left_out.insert("\n  " + end->whole().text());
    }
  }
  if (!left_out.empty()) {
    diagnostics.error("move-left-out"_code, "Moved resource instances excluded by targeting")
        .because("A plan must take in both ends of every pending move, and leaves out:\n" +
                 join(std::vector(left_out.begin(), left_out.end()), ""))
        .fix(selection.is_targeted() ? "Add a -target for each, or plan without any."
                                     : "Do not exclude them.");
    return;
  }
  diagnostics.warning("partial-plan"_code, "Resource targeting is in effect")
      .because(
          "With -target or -exclude, the plan may leave out changes that the configuration "
          "asks for.")
      .fix("Follow it with a full plan.");
}

void warn_of_forgetting(const plan::Plan& plan, Diagnostics& diagnostics) {
  std::string names;
  for (const plan::Change& change : plan.changes) {
    if (change.action == plan::Action::forget) names += "\n  " + change.address.text();
  }
  if (names.empty()) return;
  diagnostics.warning("objects-forgotten"_code, "Resource going to be removed from the state")
      .because("These objects will go on existing, with nothing to manage them:\n" + names)
      .fix("To manage one again later, import it.");
}

void warn_of_unread_objects(const plan::Plan& plan, Diagnostics& diagnostics) {
  if (plan.unread_objects == 0) return;
  diagnostics.warning("minimal-refresh"_code, "Not every object was refreshed")
      .because(fmt::format("With -minimal-refresh, only the objects that would change were read. "
                           "The plan cannot show drift in the other {}.",
                           plan.unread_objects))
      .fix("Plan without it from time to time.");
}

void warn_of_idle_patterns(const PlanOptions& options, const plan::Plan& plan,
                           Diagnostics& diagnostics) {
  const auto check = [&](const address::Pattern& pattern, std::string_view option) {
    const auto is_match = [&](const plan::Change& change) {
      return pattern.contains(change.address);
    };
    const auto is_stored = [&](const auto& entry) {
      const address::AbsResource& place = entry.first;
      return std::ranges::any_of(entry.second.instances, [&](const auto& instance) {
        return pattern.contains({place.module, place.resource, instance.first});
      });
    };
    if (std::ranges::any_of(plan.changes, is_match) ||
        std::ranges::any_of(plan.prior_state.resources, is_stored))
      return;
    diagnostics.warning("pattern-matches-nothing"_code, "Pattern matches no instance")
        .because(
            fmt::format("Nothing in the plan or the state matches {}={}.", option, pattern.text()))
        .fix("Compare it with `loam state list`. A `*` does not match across a dot.");
  };
  if (diagnostics.has_errors()) return;
  for (const address::Pattern& pattern : options.replace_patterns) check(pattern, "-replace");
  for (const address::Target& target : options.targets) {
    if (target.pattern) check(*target.pattern, "-target");
  }
}

/// Objects are refreshed as for an ordinary plan first, whose changes are then dropped.
void plan_to_destroy(const Pass& pass, Diagnostics& diagnostics) {
  if (!pass.options.refresh || pass.stored.resources.empty()) {
    plan_destruction(pass, false, diagnostics);
    return;
  }
  plan::Plan& plan = pass.plan;
  plan_configuration(pass, diagnostics);
  plan.changes.clear();
  plan.drift.clear();
  plan.outputs.clear();
  if (diagnostics.has_errors()) return;
  const state::State refreshed = plan.prior_state;
  plan_destruction({pass.context, pass.program, pass.providers, pass.options, pass.selection,
                    pass.moves, pass.constants, refreshed, plan},
                   true, diagnostics);
}

void fill_plan(const Context& context, const state::State& state, const PlanOptions& options,
               plan::Plan& plan, Diagnostics& diagnostics) {
  const bool replaces = !options.replace.empty() || !options.replace_patterns.empty();
  if (replaces && options.mode != plan::Mode::normal) {
    diagnostics.error("replace-in-other-mode"_code, "Unsupported plan mode")
        .because("Nothing is replaced in a destroy or refresh-only plan.")
        .fix("Leave out -replace.");
    return;
  }
  ProviderPool providers(context.providers, context.cancellation);
  prepare_used_providers(context.config, providers);
  const std::unique_ptr<Program> program =
      load_program(context.config, state, context.providers,
                   options.generate_config ? Loading::generating : Loading::ordinary, diagnostics);
  if (!program) return;
  if (!context.config.module->imports.empty()) trace_dependencies(*program, true);
  plan.schemas = program->used_schemas(state);
  const Selection selection(*program, options.targets, options.excludes);
  if (selection.is_partial()) spread_create_before_destroy(*program, selection.nodes());
  prepare_providers(*program, selection.nodes(), providers);
  Constants constants(*program);
  validate_program(context, *program, providers, &constants, diagnostics);
  if (diagnostics.has_errors()) return;

  plan.timestamp = current_timestamp();  // A plan without one never got past validation.
  check_removals(*program, diagnostics);
  Moves moves(*program, diagnostics);
  if (diagnostics.has_errors()) return;
  state::State stored = state;
  moves.apply(stored, diagnostics);
  settle_stored_providers(*program, stored, diagnostics);
  if (diagnostics.has_errors()) return;
  check_selection(selection, moves, diagnostics);
  if (diagnostics.has_errors()) {
    plan.timestamp.clear();  // The options are wrong, so there is no plan to save.
    return;
  }

  plan.previous_state = stored;
  plan.prior_state = stored;
  plan.prior_state.checks.clear();  // They are worked out afresh.
  const Pass pass{context, *program, providers, options, selection, moves, constants, stored, plan};
  if (options.mode == plan::Mode::destroy) {
    plan_to_destroy(pass, diagnostics);
  } else {
    plan_configuration(pass, diagnostics);
  }
  warn_of_forgetting(plan, diagnostics);
  warn_of_unread_objects(plan, diagnostics);
  warn_of_idle_patterns(options, plan, diagnostics);
  if (!diagnostics.has_errors()) check_apply_order(*program, plan, diagnostics);
}

}  // namespace

plan::Plan make_plan(const Context& context, const state::State& state, const PlanOptions& options,
                     Diagnostics& diagnostics) {
  plan::Plan plan = blank_plan(*context.config.module, options);
  Diagnostics problems;
  fill_plan(context, state, options, plan, problems);
  plan.errored = problems.has_errors();
  diagnostics.append(std::move(problems));
  diagnostics.sort();
  return plan;
}

}  // namespace loam::engine
