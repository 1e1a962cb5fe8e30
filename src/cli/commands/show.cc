#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/plan_files.h"
#include "plan/file.h"
#include "project/concealment.h"
#include "project/operations.h"
#include "project/provisional.h"
#include "project/saved_plan.h"
#include "project/schemas.h"
#include "render/changes.h"
#include "render/plan.h"
#include "render/review.h"
#include "render/state.h"
#include "state/format.h"

namespace loam::cli {
namespace {

void show_state(Invocation& invocation, state::State state) {
  Diagnostics& diagnostics = invocation.diagnostics;
  const auto schemas = project::state_schemas(invocation.project(), state, diagnostics);
  if (!schemas) return;
  invocation.print_data(
      invocation.arguments.on("json")
          ? render::state_json(state, *schemas, diagnostics)
          : render::state_text(state, *schemas, invocation.view_options(), diagnostics));
}

void show_current_state(Invocation& invocation) {
  project::Options options = invocation.project_options();
  options.state = {};  // Here -state is a switch, and names no file.
  project::Project& project = invocation.open_project(std::move(options));
  const auto session = project.open_state({}, invocation.diagnostics);
  if (!session) return;
  if (session->has_state() || invocation.arguments.on("json")) {
    show_state(invocation, session->state());
  } else {
    invocation.print_data("No state.\n");
  }
}

/// Whether a form is asked for that only a plan has.
bool wants_review(const Arguments& arguments) {
  return arguments.on("summary") || arguments.on("markdown") || arguments.on("html");
}

std::size_t markdown_limit(const Arguments& arguments) {
  const std::int64_t limit = arguments.count("max-bytes", render::usual_markdown_limit);
  return limit == 0 ? std::string::npos
                    : static_cast<std::size_t>(std::max<std::int64_t>(limit, 1));
}

/// The views that also use the configuration. They do without one that cannot be loaded here, as
/// when a module's source reads a file.
std::string plan_with_configuration(Invocation& invocation, const plan::Plan& plan) {
  const bool json = invocation.arguments.on("json");
  if (json && render::values_withheld(plan)) return render::plan_json(plan);
  Diagnostics problems;
  const project::PlannedConfiguration configuration(invocation.project_options(), plan, problems);
  const config::Config* tree = configuration.tree();
  if (tree == nullptr) {
    const auto cause = std::ranges::find_if(problems, &Diagnostic::is_error);
    invocation.diagnostics.warning("plan-configuration-left-out"_code, "Configuration is not shown")
        .because(fmt::format("The configuration in the plan cannot be loaded here: {}. {}",
                             cause->summary, cause->detail));
  }
  if (!json) return render::plans_html(std::array{render::TitledPlan{{}, &plan, tree}});
  return tree != nullptr ? render::plan_json(plan, *tree) : render::plan_json(plan);
}

void show_plan(Invocation& invocation, std::optional<plan::Plan> loaded) {
  if (!loaded) return;
  const Arguments& arguments = invocation.arguments;
  // JSON holds every secret, for programs to read, and a review never holds one.
  if (wants_review(arguments) || (!arguments.on("json") && !arguments.on("show-sensitive"))) {
    if (auto shown = project::concealed(*loaded)) loaded = std::move(shown);
  }
  const plan::Plan& plan = invocation.keep(*std::move(loaded));
  project::warn_of_stand_ins(plan, invocation.diagnostics);
  if (arguments.on("json") || arguments.on("html")) {
    invocation.print_data(plan_with_configuration(invocation, plan));
  } else if (arguments.on("markdown")) {
    invocation.print_data(render::plans_markdown(std::array{render::TitledPlan{.plan = &plan}},
                                                 markdown_limit(arguments)));
  } else {
    const auto text = arguments.on("summary") ? render::summary_text : render::plan_text;
    invocation.print_data(text(plan, invocation.view_options()));
  }
}

void show_file(Invocation& invocation, const std::string& name) {
  const std::string path = invocation.path(name);
  const FileKind kind = file_kind(path);
  std::string cause = kind == FileKind::missing ? "There is no such file." : "It is a folder.";
  if (kind != FileKind::missing && kind != FileKind::directory) {
    std::optional<std::string> bytes = read_shown_file(invocation, name);
    if (!bytes) return;
    if (plan::looks_like_plan(*bytes)) {
      show_plan(invocation, decode_any_plan(invocation, *bytes, name));
      return;
    }
    Diagnostics problems;
    if (std::optional<state::State> state = state::read_state(*std::move(bytes), name, problems)) {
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
    invocation.print_data(render::configuration_json(*tree, &*schemas));
  }
}

void show_module(Invocation& invocation, const std::string& folder) {
  project::Options options = invocation.project_options();
  options.module_directory = invocation.path(folder);
  const auto leave_out = [](const config::Config&, Diagnostics&) { return std::nullopt; };
  project::Project& project = invocation.open_project(std::move(options));
  if (const config::Config* tree = project.config(leave_out, nullptr, invocation.diagnostics)) {
    invocation.print_data(render::configuration_json(*tree, nullptr));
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

bool check_show_format(const Arguments& arguments, Diagnostics& diagnostics) {
  const auto refuse = [&](std::string cause, std::string remedy) {
    diagnostics.error("conflicting-formats"_code, "Conflicting output formats")
        .because(std::move(cause))
        .fix(std::move(remedy));
    return false;
  };
  const auto is_on = [&](const char* flag) { return arguments.on(flag); };
  if (std::ranges::count_if(std::array{"json", "summary", "markdown", "html"}, is_on) > 1) {
    return refuse("This command prints one form at a time.",
                  "Give one of -json, -summary, -markdown and -html.");
  }
  if (!wants_review(arguments)) return true;
  if (arguments.operands().empty() && !arguments.has("plan")) {
    return refuse("-summary, -markdown and -html show only saved plans.",
                  "Name a file that \"loam plan -out\" wrote.");
  }
  if (arguments.on("show-sensitive")) {
    return refuse("What -summary, -markdown and -html print is passed on, so it never has secrets.",
                  "Leave out -show-sensitive.");
  }
  if (markdown_limit(arguments) >= render::least_markdown_limit) return true;
  diagnostics.error("markdown-limit-too-low"_code, "Invalid -max-bytes option")
      .because("That leaves no room for the counts.")
      .fix(fmt::format("Give at least {}, or 0 for no limit.", render::least_markdown_limit));
  return false;
}

int run_show(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (!check_show_flags(arguments, invocation.diagnostics) ||
      !check_show_format(arguments, invocation.diagnostics)) {
    return 1;
  }
  if (arguments.has("plan")) {
    show_plan(invocation, load_any_plan(invocation, arguments.text("plan")));
  } else if (wants_review(arguments)) {
    show_plan(invocation, load_any_plan(invocation, arguments.operands().front()));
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
              "plan can be shown anywhere: it needs no \"loam init\" and no providers. It also "
              "reads the plans of OpenTofu, and of Terraform 1.1 to 1.5.",
          .example = "loam show -json tfplan",
          .operands = "[FILE]",
          .max_operands = 1,
          .flags = anywhere(combine(
              {{switch_flag("json", "Print JSON, which includes sensitive values."),
                switch_flag("summary", "Print one line for each change of a plan."),
                switch_flag("markdown", "Print a plan for a pull request, without secrets."),
                count_flag("max-bytes",
                           "Cut the Markdown to N bytes; 0 is no limit. The default, 60000, fits a "
                           "comment on GitHub."),
                switch_flag("html",
                            "Print a plan as one web page that loads nothing, without secrets."),
                switch_flag("state", "Show the current state. This is the default."),
                text_flag("plan", "FILE", "Show a saved plan."),
                switch_flag("config", "Show the configuration. Needs -json."),
                text_flag("module", "DIR", "Show one module without its children. Needs -json.")},
               plan_reading_flags(),
               sensitive_flags(),
               variable_flags()})),
          .run = run_show};
}

}  // namespace loam::cli
