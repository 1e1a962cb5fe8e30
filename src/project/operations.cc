#include "project/operations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backend/old_format.h"
#include "backend/supervisor.h"
#include "base/strings.h"

namespace loam::project {
namespace {

using Missing = RootVariables::Missing;

bool settle_root_variables(Project& project, Run& run, Missing missing, Diagnostics& diagnostics) {
  auto inputs = project.variables().collect(*run.context.config.module, missing, diagnostics);
  if (!inputs) return false;
  run.variables = *std::move(inputs);
  return true;
}

void collect_texts(const Value& value, std::set<std::string>& texts) {
  if (!value.as_string().empty()) texts.emplace(value.as_string());
  for (const Value& element : value.elements()) collect_texts(element, texts);
}

/// A provider may repeat a secret without its mark, as in an error, and a server shows the log to
/// people who may not see the inputs.
void tell_supervisor_of_secrets(const Run& run) {
  const auto supervisor = backend::Supervisor::of(run.context.environment, run.context.directory);
  if (!supervisor) return;
  std::set<std::string> texts;
  for (const auto& [name, input] : run.variables) {
    const config::Variable& variable = run.context.config.module->variables.at(name);
    if (variable.sensitive || variable.ephemeral) collect_texts(input.value, texts);
  }
  supervisor->report_lines(backend::run_route::secrets, texts);
}

std::optional<Run> begin_run(Project& project, backend::Access access, std::string operation,
                             event::Sink& events, Diagnostics& diagnostics) {
  std::optional<Run> run = project.open_run({access, std::move(operation)}, events, diagnostics);
  if (!run) return std::nullopt;
  backend::announce_old_format(run->state, diagnostics);
  if (!settle_root_variables(project, *run, Missing::ask, diagnostics)) return std::nullopt;
  return run;
}

bool require_configuration(Project& project, std::string summary, Diagnostics& diagnostics) {
  const config::Module* root = project.root_module(diagnostics);
  if (root == nullptr) return false;
  if (root->files.empty()) report_no_configuration(project, std::move(summary), diagnostics);
  return !root->files.empty();
}

bool check_import_address(const config::Config& root, const address::Instance& address,
                          Diagnostics& diagnostics) {
  const address::Resource& resource = address.resource;
  const config::Config* place = root.descendant(address.module.path());
  if (resource.mode != address::Mode::managed) {
    diagnostics
        .error("import-not-managed"_code,
               "A managed resource address is required. Importing into a data resource is not "
               "allowed.")
        .fix("Give the address of a resource block.");
  } else if (place == nullptr) {
    diagnostics.error("import-module-missing"_code, "Import to non-existent module")
        .because(fmt::format("The configuration has no {}.", address.module.path().text()))
        .fix("Add the module block, run \"loam init\", and import again.");
  } else if (!place->module->resources.contains(resource)) {
    diagnostics
        .error("import-block-missing"_code,
               fmt::format("resource address {} does not exist in the configuration.",
                           quote(address.text())))
        .because("An object can only be imported into a resource that is declared.")
        .fix(fmt::format("Add this to {} first:\n\n  resource {} {} {{\n  }}",
                         address.module.is_root() ? "the root module" : place->path.text(),
                         quote(resource.type), quote(resource.name)));
  } else {
    return true;
  }
  return false;
}

}  // namespace

void report_no_configuration(const Project& project, std::string summary,
                             Diagnostics& diagnostics) {
  diagnostics.error("no-configuration"_code, std::move(summary))
      .because(fmt::format("There is no .tf or .tofu file in {}.", project.module_directory()))
      .fix(
          "Run Loam in the root module's folder, or name that with -chdir=DIR. Above "
          "Terragrunt units, add --all. To remove all that the state holds, run \"loam destroy\".");
}

void validate(Project& project, Diagnostics& diagnostics) {
  event::Sink unheard;
  const auto context = project.context(nullptr, install::Purpose::validate, unheard, diagnostics);
  if (context) engine::validate(*context, diagnostics);
}

std::optional<Run> begin_planning(Project& project, backend::Access access, plan::Mode mode,
                                  event::Sink& events, Diagnostics& diagnostics) {
  // With no files, any other plan would destroy everything without having been asked to.
  if (mode != plan::Mode::destroy &&
      !require_configuration(project, "No configuration files", diagnostics)) {
    return std::nullopt;
  }
  const bool will_apply = access == backend::Access::write;
  return begin_run(project, access, will_apply ? "OperationTypeApply" : "OperationTypePlan", events,
                   diagnostics);
}

std::optional<plan::Plan> make_plan(const Run& run, engine::PlanOptions options,
                                    Diagnostics& diagnostics) {
  tell_supervisor_of_secrets(run);
  options.variables.insert(run.variables.begin(), run.variables.end());
  plan::Plan plan = engine::make_plan(run.context, run.state, options, diagnostics);
  if (plan.errored && plan.timestamp.empty()) return std::nullopt;
  return plan;
}

bool apply(Run& run, const plan::Plan& plan, Diagnostics& diagnostics) {
  tell_supervisor_of_secrets(run);
  const std::size_t errors = diagnostics.error_count();
  config::Inputs ephemeral;
  for (const auto& [name, input] : run.variables) {
    if (run.context.config.module->variables.at(name).ephemeral) ephemeral.emplace(name, input);
  }
  run.session->commit(engine::apply(run.context, plan, ephemeral, *run.session, diagnostics),
                      diagnostics);
  return diagnostics.error_count() == errors;
}

std::optional<Run> refresh(Project& project, engine::PlanOptions options, event::Sink& events,
                           Diagnostics& diagnostics) {
  std::optional<Run> run =
      begin_run(project, backend::Access::write, "OperationTypeRefresh", events, diagnostics);
  if (!run) return std::nullopt;
  const auto is_managed = [](const auto& entry) {
    return entry.first.resource.mode == address::Mode::managed;
  };
  if (std::ranges::none_of(run->state.resources, is_managed)) {
    diagnostics.warning("nothing-to-refresh"_code, "Empty or non-existent state")
        .because("The state tracks no objects, so there are none to refresh.");
  }
  std::optional<plan::Plan> plan = make_plan(*run, std::move(options), diagnostics);
  if (!plan || plan->errored) return std::nullopt;
  if (!run->session->commit(std::move(plan->prior_state), diagnostics)) return std::nullopt;
  return run;
}

bool import_object(Project& project, const address::Instance& address, const std::string& id,
                   event::Sink& events, Diagnostics& diagnostics) {
  if (!require_configuration(project, "No OpenTofu configuration files", diagnostics)) return false;
  std::optional<Run> run =
      project.open_run({backend::Access::write, "OperationTypeImport"}, events, diagnostics);
  if (!run || !check_import_address(run->context.config, address, diagnostics) ||
      !settle_root_variables(project, *run, Missing::ask, diagnostics)) {
    return false;
  }
  const std::size_t errors = diagnostics.error_count();
  state::State next =
      engine::import_object(run->context, run->state, run->variables, address, id, diagnostics);
  return diagnostics.error_count() == errors && run->session->commit(std::move(next), diagnostics);
}

std::optional<Run> begin_reading(Project& project, event::Sink& events, Diagnostics& diagnostics) {
  std::optional<Run> run = project.open_run({}, events, diagnostics);
  if (!run || !settle_root_variables(project, *run, Missing::omit, diagnostics))
    return std::nullopt;
  return run;
}

}  // namespace loam::project
