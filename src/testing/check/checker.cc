#include "testing/check/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "render/counts.h"
#include "testing/check/findings.h"

namespace loam::testing::check {
namespace {

constexpr std::string_view leftovers_stem = "errored_check";

bool is_from_plugin(const plan::Change& change) {
  return change.address.resource.mode == address::Mode::managed &&
         !change.provider.provider.is_builtin();
}

/// The protocol has no way to say so, and each SDK has its own words.
bool says_import_is_unsupported(const Diagnostic& diagnostic) {
  if (diagnostic.code == "provider-call-unsupported") return true;
  const std::string summary = ascii_lower(diagnostic.summary);
  const auto says = [&](std::string_view words) {
    return summary.find(words) != std::string::npos;
  };
  constexpr std::array refusals{"not implemented", "n't support", "not support", "unsupported"};
  return says("import") && std::ranges::any_of(refusals, says);
}

void explain_failed_import(Diagnostic& error, const address::Instance& address,
                           const ImportId& id) {
  if (id.secret) {
    // A provider may quote any part of the id, in any spelling.
    error.summary = "Import failed";
    error.detail = "The id is sensitive, so the provider's message is not shown.";
  }
  error.about(address.text())
      .fix(fmt::format("If {0} takes another id, give its form as -import-id='{0}={{name}}', with "
                       "attributes in braces. Nothing after the second equals sign skips the type.",
                       address.resource.type));
}

void skip_step(Step& step, std::string reason) {
  step.status = Status::skip;
  step.notes.push_back(std::move(reason));
}

/// A forgotten object would be missing from the clean-up, and from the list of what is left.
bool refuse_forgetting(const plan::Plan& plan, Diagnostics& diagnostics) {
  const auto forgotten =
      std::ranges::find(plan.changes, plan::Action::forget, &plan::Change::action);
  if (forgotten == plan.changes.end()) return false;
  diagnostics.error("check-update-forgets"_code, "Update would leave an object behind")
      .because(fmt::format("It takes {} out of the state without destroying it.",
                           forgotten->address.text()))
      .fix("Take the removed block out of the update, or give it destroy = true.");
  return true;
}

std::string work_in(const plan::Plan& plan) {
  const render::Counts counts = render::Counts::of(plan);
  return fmt::format("{} added, {} changed in place, {} destroyed", counts.added, counts.changed,
                     counts.destroyed);
}

}  // namespace

Checker::Checker(project::Project& project, render::RunView& view, std::unique_ptr<Report> report,
                 Options options)
    : project_(project),
      view_(view),
      report_(std::move(report)),
      options_(std::move(options)),
      cancellation_(&project.cancellation()) {}

bool Checker::prepare(Diagnostics& diagnostics) {
  if (project_.encryption(diagnostics) == nullptr) return false;
  const auto loaded = project_.context(nullptr, install::Purpose::run, unheard_, diagnostics);
  if (!loaded) return false;
  main_.emplace(*loaded);
  first_ = load_example(project_, main_->config, diagnostics);
  if (!first_) return false;
  if (options_.update.empty()) options_.update = default_update(project_.module_directory());
  if (!options_.update.empty()) {
    update_ = load_update(project_, main_->config, options_.update, diagnostics);
    if (!update_) return false;
    if (update_->own_config) engine::validate(context(*update_, unheard_), diagnostics);
    if (diagnostics.has_errors()) return false;
  }

  creation_ = make_plan(*first_, {}, planning_problems_);
  if (creation_.errored) {
    if (std::ranges::any_of(planning_problems_, is_breach)) return true;
    diagnostics.append(planning_problems_);
  } else if (std::ranges::none_of(creation_.changes, is_from_plugin)) {
    diagnostics.error("check-example-empty"_code, "Nothing to check")
        .because("The example creates no object through a provider.")
        .fix("Give it a resource block of each type that is to be checked.");
  } else {
    options_.imports.check_against(creation_, diagnostics);
  }
  return !diagnostics.has_errors();
}

const plan::Plan* Checker::creation() const { return creation_.errored ? nullptr : &creation_; }

Verdict Checker::run() {
  perform("create", &Checker::create);
  perform("plan", &Checker::plan_again);
  perform("refresh", &Checker::refresh);
  perform("import", &Checker::import);
  perform("update", &Checker::update);

  cancellation_ = &never_;
  obstacle_ = state_.has_objects() ? "" : "there is nothing to destroy";
  perform("destroy", &Checker::destroy);
  const Cleanup cleanup = state_.close(project_.site(), leftovers_stem, {});
  report_->leftovers(cleanup);
  if (project_.cancellation().requested() || !cleanup.left.empty() || !cleanup.in_flight.empty()) {
    verdict_.complete = false;
  }
  report_->conclusion(verdict_);
  return verdict_;
}

void Checker::abandon() { report_->leftovers(state_.close(project_.site(), leftovers_stem, {})); }

void Checker::perform(std::string_view name, void (Checker::*work)(Step&)) {
  Step step{name};
  if (cancellation_->requested()) obstacle_ = "the check was interrupted";
  if (obstacle_.empty()) {
    survive(step.diagnostics, [&] { (this->*work)(step); });
    judge(step);
  } else {
    skip_step(step, obstacle_);
  }
  report_->step(step);
  verdict_.steps.push_back(std::move(step));
}

void Checker::judge(Step& step) {
  bool recurs = false;
  for (Diagnostic& diagnostic : options_.sift(std::exchange(step.diagnostics, {}))) {
    const bool breach = is_breach(diagnostic);
    if (breach) diagnostic.severity = Severity::error;
    if (diagnostic.is_error()) {
      step.status = std::max(step.status, breach ? Status::fail : Status::error);
    }
    const std::string key = diagnostic.address + diagnostic.summary + diagnostic.detail;
    if (shown_.insert(key).second) {
      verdict_.breaches += breach ? 1 : 0;
      step.diagnostics.add(std::move(diagnostic));
    } else {
      recurs = recurs || diagnostic.is_error();
    }
  }
  step.diagnostics.sort();
  if (recurs && !step.diagnostics.has_errors()) step.notes.emplace_back("as in an earlier step");
  if (step.status == Status::error) verdict_.complete = false;
}

void Checker::create(Step& step) {
  step.diagnostics = planning_problems_;
  obstacle_ = "the example could not be created";
  if (creation_.errored || !apply(*first_, creation_, step.diagnostics)) return;
  obstacle_.clear();
  step.notes.push_back(work_in(creation_));
}

void Checker::plan_again(Step& step) {
  Findings(*applied_->config, step.diagnostics)
      .report_changes(make_plan(*applied_, {.refresh = false}, step.diagnostics));
}

void Checker::refresh(Step& step) {
  refreshed_ = make_plan(*applied_, {}, step.diagnostics);
  Findings findings(*applied_->config, step.diagnostics);
  findings.report_changes(refreshed_);
  // An update would create an object that seems gone again, and so lose the first.
  if (!findings.report_drift(refreshed_) || refreshed_.errored) {
    obstacle_ = "the objects could not be read back";
  }
}

void Checker::import(Step& step) {
  for (const plan::Change& made : refreshed_.changes) {
    if (is_from_plugin(made) && !made.before.is_null() && !cancellation_->requested()) {
      import_one(made, step);
    }
  }
  if (imported_.empty()) {
    step.status = Status::skip;
  } else {
    step.notes.insert(step.notes.begin(), fmt::format("{} imported", imported_.size()));
  }
}

void Checker::import_one(const plan::Change& made, Step& step) {
  const address::Instance& address = made.address;
  const auto leave_out = [&](std::string_view why) {
    step.notes.push_back(fmt::format("{} is left out: {}", address.text(), why));
  };
  const ImportId id = options_.imports.id_of(address, made.before);
  if (!id.why_none.empty()) return leave_out(id.why_none);

  // The imported object is only looked at, and the one that was created stays in the state.
  state::State without = refreshed_.prior_state;
  without.put(address, made.provider, {});
  Diagnostics problems;
  const state::State with = engine::import_object(context(*first_, unheard_), without,
                                                  first_->inputs, address, id.text, problems);
  if (std::ranges::any_of(problems, says_import_is_unsupported)) {
    return leave_out("the provider does not import it");
  }
  for (Diagnostic& problem : problems) {
    if (problem.is_error()) explain_failed_import(problem, address, id);
    if (problem.is_error() || !id.secret) step.diagnostics.add(problem);
  }
  const state::Instance* found = with.find(address);
  if (problems.has_errors() || found == nullptr) return;
  const Type type = refreshed_.schemas.find(made.provider.provider, address.resource).block->type;
  if (const ValueResult imported = state::decode_object(*found->current, type)) {
    imported_.insert(address);
    Findings(*first_->config, step.diagnostics)
        .report_import(address, made.before, *imported, options_.imports.ignored_of(address));
  }
}

void Checker::update(Step& step) {
  if (!update_) {
    return skip_step(step, "no change is given: add update.tfvars or update/, or use -update-var");
  }
  const plan::Plan plan = make_plan(*update_, {}, step.diagnostics);
  if (plan.errored || refuse_forgetting(plan, step.diagnostics)) return;
  if (std::ranges::none_of(plan.changes, changes_object)) {
    return skip_step(step, "the update changes no object");
  }
  if (!apply(*update_, plan, step.diagnostics)) return;
  step.notes.push_back(work_in(plan));
  refresh(step);
}

void Checker::destroy(Step& step) {
  const state::State before = state_.current();
  // A read that wrongly finds nothing would leave its object behind, so reads come only second.
  for (const bool reads : {false, true}) {
    if (!state_.has_objects()) break;
    const plan::Plan plan =
        make_plan(*applied_, {.mode = plan::Mode::destroy, .refresh = reads}, step.diagnostics);
    if (!plan.errored) apply(*applied_, plan, step.diagnostics);
  }
  if (state_.has_objects() || project_.cancellation().requested()) return;
  confirm_gone(before, step.diagnostics);
}

void Checker::confirm_gone(const state::State& before, Diagnostics& diagnostics) {
  // Only an import shows that a type's read looks beyond the state that it is given.
  if (imported_.empty()) return;
  Diagnostics problems;  // Expected of what relied on the objects, such as data sources.
  const plan::Plan plan = engine::make_plan(
      context(*applied_, unheard_), before,
      {.mode = plan::Mode::refresh_only, .variables = applied_->inputs}, problems);
  for (const address::Instance& address : imported_) {
    const bool read_failed = std::ranges::any_of(problems, [&](const Diagnostic& problem) {
      return problem.code == "provider-error" && problem.address == address.text();
    });
    if (read_failed || (!plan.errored && plan.prior_state.find(address) != nullptr)) {
      Findings(*applied_->config, diagnostics).report_survivor(address);
    }
  }
}

engine::Context Checker::context(const Example& example, event::Sink& events) const {
  return {.config = *example.config,
          .providers = main_->providers,
          .events = events,
          .cancellation = *cancellation_,
          .environment = main_->environment,
          .directory = main_->directory,
          .start_directory = main_->start_directory,
          .workspace = main_->workspace,
          .parallelism = main_->parallelism,
          .provider_parallelism = main_->provider_parallelism,
          .strict_providers = true,
          .audits_providers = true};
}

plan::Plan Checker::make_plan(const Example& example, engine::PlanOptions options,
                              Diagnostics& diagnostics) {
  options.variables = example.inputs;
  return engine::make_plan(context(example, unheard_), state_.current(), options, diagnostics);
}

bool Checker::apply(const Example& example, const plan::Plan& plan, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const render::PhaseScope phase(view_, render::Phase::applying(plan));
  applied_ = &example;
  state_.apply(context(example, view_), example.inputs, plan, diagnostics);
  return diagnostics.error_count() == errors;
}

}  // namespace loam::testing::check
