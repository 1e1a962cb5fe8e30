#include "project/saved_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "backend/supervisor.h"
#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "install/inference.h"
#include "plan/file.h"
#include "plan/refusal.h"
#include "project/provisional.h"
#include "project/result_file.h"
#include "project/sealed_files.h"
#include "value/compare.h"

namespace loam::project {
namespace {

constexpr std::string_view plan_again = "Make a new plan, review it, and apply that.";

/// Whether `path` is the state in use, or a state or source file by its name and not a plan.
bool is_state_or_source(const std::string& path, const backend::Selection& selection) {
  if (file_kind(path) != FileKind::regular) return false;
  const std::string state = selection.backend->storage(selection.workspace)->files().state;
  if (os::is_same_file(os::file_status(path), os::file_status(state))) return true;
  constexpr std::array endings{".tf",          ".tf.json", ".tofu",    ".tofu.json",     ".tfvars",
                               ".tfvars.json", ".hcl",     ".tfstate", ".tfstate.backup"};
  if (std::ranges::none_of(endings, [&](const char* end) { return path.ends_with(end); }))
    return false;
  const std::string bytes = read_file(path);
  return !plan::looks_like_plan(bytes) && !encryption::is_sealed(bytes);
}

/// A pipe has no size, so it is read up to the limit.
std::optional<std::string> read_unless_oversized(const std::string& path) {
  const Descriptor file = os::open_to_read(path);
  const auto status = os::file_status(file.get());
  if (status && status->size > plan::largest_plan) return std::nullopt;
  std::string bytes = read_all(file.get(), path, plan::largest_plan + 1);
  if (bytes.size() > plan::largest_plan) return std::nullopt;
  return bytes;
}

Options without_questions(Options options) {
  options.ask = nullptr;
  return options;
}

bool check_plan_is_complete(const plan::Plan& plan, Diagnostics& diagnostics) {
  if (!plan.errored) return true;
  diagnostics.error("incomplete-plan"_code, "Cannot apply incomplete plan")
      .because("Planning ended with an error, so this plan can be shown but not applied.")
      .fix("Mend the error and plan again.");
  return false;
}

bool check_plan_workspace(const Project& project, const plan::Plan& plan,
                          Diagnostics& diagnostics) {
  const std::string current = backend::current_workspace(project.site());
  if (current == plan.origin.workspace) return true;
  diagnostics.error("plan-for-other-workspace"_code, "Saved plan does not match the given state")
      .because(fmt::format("The plan is for the workspace {}, but {} is selected.",
                           quote(plan.origin.workspace), quote(current)))
      .fix(fmt::format("Run \"loam workspace select {0}\" first, or set TF_WORKSPACE={0}.",
                       plan.origin.workspace));
  return false;
}

bool check_plan_is_fresh(const plan::Plan& plan, const backend::Session& session,
                         Diagnostics& diagnostics) {
  const state::State& planned = plan.prior_state;
  const state::State& stored = session.state();
  if (!planned.lineage.empty() && planned.lineage != stored.lineage) {
    diagnostics.error("plan-for-other-state"_code, "Saved plan does not match the given state")
        .because("The plan was made from a state of another lineage.")
        .fix(std::string(plan_again));
    return false;
  }
  if (planned.serial != stored.serial || (planned.lineage.empty() && !stored.empty())) {
    diagnostics.error("stale-plan"_code, "Saved plan is stale")
        .because("The state has changed since the plan was made.")
        .fix(std::string(plan_again));
    return false;
  }
  return true;
}

std::string giver_of(const std::string& name, const config::Input& given) {
  if (given.range) return given.range.place();
  if (given.origin == config::Input::Origin::environment) return "TF_VAR_" + name;
  return given.origin == config::Input::Origin::flag ? "-var" : "this run";
}

/// The plan's own values count, so one that is given again must be the same.
void check_variable_again(const config::Variable& variable, const plan::Plan& plan,
                          const config::Input* given, Diagnostics& diagnostics) {
  const std::string& name = variable.name;
  if (!variable.ephemeral) {
    const auto planned = plan.variables.find(name);
    if (given == nullptr || planned == plan.variables.end()) return;
    if (known_equal(planned->second, given->value)) return;
    diagnostics
        .error("plan-variable-mismatch"_code, "Mismatch between input and plan variable value")
        .because(fmt::format("The plan was made with another value for {} than {} gives.",
                             quote(name), giver_of(name, *given)))
        .fix(
            "Give the apply the -var and -var-file options that the plan had, or stop setting the "
            "variable, or make a new plan.");
  } else if (given == nullptr && !variable.default_value) {
    diagnostics.error("ephemeral-variable-not-given-again"_code, "No value for required variable")
        .at(variable.range)
        .because(fmt::format("{} is ephemeral, so the plan does not hold its value.", quote(name)))
        .fix(fmt::format("Give it again, with -var {0}=VALUE or as TF_VAR_{0}.", name));
  } else if (given == nullptr && std::ranges::count(plan.ephemeral_variables, name) != 0) {
    diagnostics.warning("ephemeral-variable-defaulted"_code, "Ephemeral variable takes its default")
        .at(variable.range)
        .because(fmt::format("{} had a value for planning, but has none now.", quote(name)))
        .fix("Give it to the apply too, if the default is not what you mean.");
  }
}

}  // namespace

void save_plan(Project& project, const Run& run, plan::Plan& plan, const std::string& path,
               Diagnostics& diagnostics) {
  const config::Config& tree = run.context.config;
  const backend::Selection& selection = *project.backend(diagnostics);
  auto files = config::snapshot_files(tree);
  files.merge(plan.origin.files);  // The notes on secrets and on being provisional.
  plan.origin = {.files = std::move(files),
                 .module_directories = config::module_directories(tree),
                 .lock_file = lockfile::to_text(*project.locks(diagnostics)),
                 .default_host = tree.default_host,
                 .backend_type = selection.type,
                 .backend_settings = selection.settings,
                 .workspace = selection.workspace};
  if (const config::InferredSources& sources = tree.module->inferred_sources; !sources.empty()) {
    plan.origin.files.emplace(install::sources_in_plan, install::write_sources(sources));
  }
  try {
    if (is_state_or_source(path, selection)) {
      diagnostics.error("plan-over-input"_code, "Failed to write plan file")
          .because(fmt::format("{} is a state or configuration, which the plan would replace.",
                               quote(file_name(path))))
          .fix("Give -out another name, such as tfplan.");
      return;
    }
    const encryption::Cipher& cipher = project.encryption(diagnostics)->plan;
    const std::string bytes = cipher.seal(plan::encode_plan(plan));
    write_result_file(path, bytes);
    const Options& options = project.options();
    if (const auto supervisor = backend::Supervisor::of(options.environment, options.directory)) {
      supervisor->report(backend::run_route::plan, bytes);
      if (cipher.encrypts())
        supervisor->report(backend::run_route::clear_plan, plan::encode_plan(plan));
    }
  } catch (const encryption::Error& failure) {
    diagnostics.error("plan-not-encrypted"_code, "Failed to write plan file")
        .because(fmt::format("It cannot be encrypted: {}.", failure.what()))
        .fix("Mend that and plan again.");
  } catch (const std::system_error& failure) {
    diagnostics.error("plan-not-written"_code, "Failed to write plan file")
        .because(fmt::format("Loam {}.", failure.what()))
        .fix("Give -out a path in a folder that exists and can be written.");
  }
}

std::optional<std::string> read_plan_file(const std::string& path, const std::string& name,
                                          Diagnostics& diagnostics) {
  const FileKind kind = file_kind(path);
  if (kind != FileKind::missing && kind != FileKind::directory) {
    std::optional<std::string> bytes = read_unless_oversized(path);
    if (!bytes) plan::Refusal::oversized().report(name, diagnostics);
    return bytes;
  }
  const bool is_folder = kind == FileKind::directory;
  diagnostics
      .error("plan-file-missing"_code, fmt::format("Failed to load {} as a plan file", quote(name)))
      .because(is_folder ? "It is a folder." : "There is no such file.")
      .fix(is_folder ? "To work in another folder, put -chdir=DIR before the command."
                     : "Give the path that \"loam plan -out\" wrote to.");
  return std::nullopt;
}

std::optional<plan::Plan> load_plan(Project& project, const std::string& path,
                                    const std::string& name, Diagnostics& diagnostics) {
  std::optional<std::string> bytes = read_plan_file(path, name, diagnostics);
  if (bytes) bytes = decrypt_plan(project, *std::move(bytes), name, diagnostics);
  return bytes ? plan::decode_plan(*bytes, name, diagnostics) : std::nullopt;
}

PlannedConfiguration::PlannedConfiguration(Options options, const plan::Plan& plan,
                                           Diagnostics& diagnostics)
    : project_(without_questions(std::move(options)), never_, plan),
      tree_(project_.config(nullptr, diagnostics)) {}

std::optional<Run> resume_plan(Project& project, const plan::Plan& plan, event::Sink& events,
                               const InstallReport& report, Diagnostics& diagnostics) {
  if (!check_plan_is_complete(plan, diagnostics) || !check_not_provisional(plan, diagnostics) ||
      !check_plan_workspace(project, plan, diagnostics) ||
      !provide_for_plan(project, plan, report, diagnostics)) {
    return std::nullopt;
  }
  std::optional<Run> run =
      project.open_run({backend::Access::write, "OperationTypeApply"}, events, diagnostics);
  if (!run || !check_plan_is_fresh(plan, *run->session, diagnostics)) return std::nullopt;

  const std::size_t errors = diagnostics.error_count();
  const config::Module& root = *run->context.config.module;
  auto given = project.variables().collect(root, RootVariables::Missing::omit, diagnostics);
  if (!given) return std::nullopt;
  for (const auto& [name, variable] : root.variables) {
    const auto input = given->find(name);
    check_variable_again(variable, plan, input == given->end() ? nullptr : &input->second,
                         diagnostics);
  }
  if (diagnostics.error_count() != errors) return std::nullopt;
  run->variables = *std::move(given);
  return run;
}

bool check_generated_config_path(const std::string& path, Diagnostics& diagnostics) {
  if (file_kind(path) == FileKind::missing) return true;
  diagnostics.error("generated-file-exists"_code, "Target generated file already exists")
      .because(fmt::format("Loam never overwrites configuration, and {} exists.",
                           quote(file_name(path))))
      .fix("Give -generate-config-out a new name, or move that file away.");
  return false;
}

bool write_generated_config(const plan::Plan& plan, const std::string& path,
                            Diagnostics& diagnostics) {
  std::string blocks;
  for (const plan::Change& change : plan.changes) {
    if (change.generated_config.empty()) continue;
    blocks += fmt::format("\n# __generated__ by Loam from {}\n{}\n",
                          quote(change.import_id.value_or("")), trim(change.generated_config));
  }
  if (blocks.empty() || !check_generated_config_path(path, diagnostics)) return false;
  replace_file(path,
               "# __generated__ by Loam\n"
               "# Check these blocks, then move them to where they belong.\n" +
                   blocks);
  return true;
}

}  // namespace loam::project
