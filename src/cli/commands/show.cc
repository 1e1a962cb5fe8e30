#include <fmt/core.h>

#include "base/file.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/state_access.h"
#include "plan/file.h"
#include "project/operations.h"
#include "project/saved_plan.h"
#include "project/schemas.h"
#include "render/plan.h"
#include "render/state.h"
#include "state/format.h"

namespace loam::cli {
namespace {

void show_state(Invocation& invocation, state::State state) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto schemas = project::state_schemas(invocation.project(), state, diagnostics);
  if (!schemas) return;
  print_data(invocation,
             invocation.arguments.on("json")
                 ? render::state_json(state, *schemas, diagnostics)
                 : render::state_text(state, *schemas, invocation.view_options(), diagnostics));
}

void show_current_state(Invocation& invocation) {
  const auto session = invocation.project().open_state({}, invocation.diagnostics);
  if (!session) return;
  if (session->has_state() || invocation.arguments.on("json")) {
    show_state(invocation, session->state());
  } else {
    print_data(invocation, "No state.\n");
  }
}

void show_plan(Invocation& invocation, std::optional<plan::Plan> loaded) {
  if (!loaded) return;
  const plan::Plan& plan = invocation.keep(*std::move(loaded));
  if (!invocation.arguments.on("json")) {
    print_data(invocation, render::plan_text(plan, invocation.view_options()));
    return;
  }
  project::Project& project = invocation.open_project(invocation.project_options(), &plan);
  if (const config::Config* tree = project.config(nullptr, invocation.diagnostics)) {
    print_data(invocation, render::plan_json(plan, *tree));
  }
}

void show_file(Invocation& invocation, const std::string& name) {
  const std::string path = invocation.path(name);
  const FileKind kind = file_kind(path);
  std::string cause = kind == FileKind::missing ? "There is no such file." : "It is a folder.";
  if (kind != FileKind::missing && kind != FileKind::directory) {
    std::string bytes = read_file(path);
    if (plan::looks_like_plan(bytes)) {
      show_plan(invocation, plan::decode_plan(bytes, name, invocation.diagnostics));
      return;
    }
    Diagnostics problems;
    if (std::optional<state::State> state = state::read_state(std::move(bytes), name, problems)) {
      show_state(invocation, *std::move(state));
      return;
    }
    cause = "It is not a saved plan. As a state: " + problems.begin()->detail;
  }
  invocation.diagnostics
      .error("nothing-to-show"_code, "Failed to read the given file as a state or plan file")
      .because(fmt::format("{} cannot be shown. {}", quote(name), cause))
      .fix("Name a state file, or a file that \"loam plan -out\" wrote.");
}

void show_configuration(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  project::Project& project = invocation.project();
  const config::Config* tree = project.config(nullptr, diagnostics);
  if (tree == nullptr) return;
  if (tree->module->files.empty()) {
    project::report_no_configuration(project, "No configuration files", diagnostics);
  } else if (const auto schemas = project::configuration_schemas(project, diagnostics)) {
    print_data(invocation, render::configuration_json(*tree, &*schemas));
  }
}

void show_module(Invocation& invocation, const std::string& folder) {
  project::Options options = invocation.project_options();
  options.module_directory = invocation.path(folder);
  const auto leave_out = [](const config::Config&, Diagnostics&) { return std::nullopt; };
  project::Project& project = invocation.open_project(std::move(options));
  if (const config::Config* tree = project.config(leave_out, nullptr, invocation.diagnostics)) {
    print_data(invocation, render::configuration_json(*tree, nullptr));
  }
}

bool check_show_flags(const Arguments& arguments, Diagnostics& diagnostics) {
  const int subjects = int{arguments.on("state")} + int{arguments.has("plan")} +
                       int{arguments.on("config")} + int{arguments.has("module")};
  if (subjects + static_cast<int>(arguments.operands().size()) > 1) {
    diagnostics
        .error("conflicting-show-subjects"_code, subjects > 1 ? "Conflicting object types to show"
                                                              : "Unexpected command line arguments")
        .because("This command shows one thing at a time.")
        .fix("Give one of -state, -plan, -config and -module, or one file.");
    return false;
  }
  if ((arguments.on("config") || arguments.has("module")) && !arguments.on("json")) {
    diagnostics
        .error("show-needs-json"_code,
               fmt::format("JSON output required for {}",
                           arguments.on("config") ? "configuration" : "module"))
        .because("A configuration is shown only as JSON.")
        .fix("Add -json.");
    return false;
  }
  return true;
}

int run_show(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (!check_show_flags(arguments, invocation.diagnostics)) return 1;
  if (arguments.has("plan")) {
    const std::string name = arguments.text("plan");
    show_plan(invocation, project::load_plan(invocation.path(name), name, invocation.diagnostics));
  } else if (arguments.on("config")) {
    show_configuration(invocation);
  } else if (arguments.has("module")) {
    show_module(invocation, arguments.text("module"));
  } else if (!arguments.operands().empty()) {
    show_file(invocation, arguments.operands().front());
  } else {
    show_current_state(invocation);
  }
  return 0;
}

}  // namespace

Command show_command() {
  return {.summary = "Show the state, a saved plan or the configuration",
          .description =
              "Shows the current state, or the state or saved plan in FILE. A saved "
              "plan can be shown anywhere: it needs no \"loam init\" and no providers.",
          .example = "loam show -json tfplan",
          .operands = "[FILE]",
          .max_operands = 1,
          .flags = combine(
              {{switch_flag("json", "Print JSON, which includes sensitive values."),
                switch_flag("state", "Show the current state. This is the default."),
                text_flag("plan", "FILE", "Show a saved plan."),
                switch_flag("config", "Show the configuration. Needs -json."),
                text_flag("module", "DIR", "Show one module without its children. Needs -json.")},
               sensitive_flags(),
               variable_flags()}),
          .run = run_show};
}

}  // namespace loam::cli
