#include "project/init.h"

#include "cli/command.h"
#include "cli/install_progress.h"
#include "cli/program.h"
#include "codegen/sdk/operations.h"
#include "testing/suite.h"

namespace loam::cli {
namespace {

project::InitOptions init_options(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  project::InitOptions options{
      .from_module = arguments.text("from-module"),
      .with_backend = arguments.on("backend", true) && arguments.on("cloud", true),
      .backend = {.settings = arguments.all("backend-config"),
                  .reconfigure = arguments.on("reconfigure"),
                  .migrate_state = arguments.on("migrate-state"),
                  .force_copy = arguments.on("force-copy")},
      .with_modules = arguments.on("get", true),
      .upgrade = arguments.on("upgrade"),
      .readonly_lock_file = arguments.text("lockfile") == "readonly",
      .plugin_directories = arguments.all("plugin-dir"),
      .fix = arguments.on("fix")};
  if (invocation.can_ask()) {
    options.backend.confirm = std::bind_front(&Invocation::confirm, &invocation);
    options.backend.ask = [&invocation](const std::string& question,
                                        const std::string& explanation) {
      return invocation.ask({question, explanation}).value_or("");
    };
  }
  return options;
}

void initialize_project(Invocation& invocation, project::Project& project) {
  testing::Suite tests(project, invocation.arguments.text("test-directory"));
  project::initialize(project, init_options(invocation), install_progress(invocation),
                      invocation.diagnostics);
}

/// A program cannot run before its SDK is generated, which takes the providers; and only the
/// program says which modules, and so which further providers, are needed.
void initialize_with_sdks(Invocation& invocation, const codegen::Settings& settings) {
  const auto missing = codegen::missing_sdks(invocation.directory, settings);
  const bool has_program = !settings.command.empty();
  if (!missing.empty() && has_program) {
    codegen::LockKeeper keeper(invocation.project(), invocation.diagnostics);
    project::InitOptions options = init_options(invocation);
    options.even_if_empty = true;
    project::initialize(invocation.project(), std::move(options), install_progress(invocation),
                        invocation.diagnostics);
    if (invocation.failed() || !generate_and_report(invocation, missing)) return;
  }
  project::Project* project = invocation.arguments.on("program", true)
                                  ? open_with_program(invocation, invocation.project_options())
                                  : &invocation.open_project(invocation.project_options());
  if (project == nullptr) return;
  initialize_project(invocation, *project);
  if (!missing.empty() && !invocation.failed())
    generate_and_report(invocation, missing, has_program);
}

int run_init(Invocation& invocation) {
  const auto settings = codegen::load_settings(invocation.directory, invocation.diagnostics);
  if (!settings) return 1;
  if (settings->source) {
    initialize_with_sdks(invocation, *settings);
  } else {
    initialize_project(invocation, invocation.project());
  }
  invocation.flush_diagnostics();
  if (invocation.failed()) return 1;
  const std::string result = invocation.project().root_module(invocation.diagnostics)->files.empty()
                                 ? "Loam initialized in an empty directory!"
                                 : "Loam has been successfully initialized!";
  invocation.view().message(
      invocation.json_events ? result : invocation.styled("\n[bold][green]" + result + "[reset]"));
  return 0;
}

}  // namespace

Command init_command() {
  const Flags own{
      default_on_flag("backend", "Leave the backend as it is, for example before validate."),
      text_flag("backend-config", "KEY=VALUE|FILE", "Add to the settings of the backend block."),
      switch_flag("reconfigure", "Use a changed backend without copying the state to it."),
      switch_flag("migrate-state", "Copy the state to a changed backend."),
      switch_flag("force-copy", "As -migrate-state, without asking."),
      text_flag("from-module", "SOURCE", "First copy this module into the empty directory."),
      default_on_flag("get", "Use the modules that are installed already."),
      text_flag("plugin-dir", "DIR", "Take providers only from here, in later runs too."),
      switch_flag("upgrade", "Choose the newest providers that the constraints allow."),
      switch_flag("fix", "Write a provider's source into the modules that lack it."),
      text_flag("lockfile", "readonly", "Verify the lock file, and refuse to change it."),
      switch_flag("json", "Print a stream of JSON events."),
      default_on_flag("cloud", ""),
      switch_flag("ignore-remote-version", "")};
  return {.summary = "Prepare a directory for the other commands",
          .description =
              "Sets up the backend, finds the modules, installs the providers "
              "and records them in the lock file. It is safe to run again at any time.",
          .example = "loam init -plugin-dir=/opt/providers",
          .flags = combine({own, test_directory_flags(), variable_flags(), program_flags(),
                            input_flags(), locking_flags()}),
          .json_events = true,
          .run = run_init};
}

}  // namespace loam::cli
