#include <fmt/core.h>

#include "cli/command.h"
#include "install/identity.h"

namespace loam::cli {
namespace {

void draw_requirements(const config::Config& config, const std::string& indent, std::string& out) {
  const config::Requirements requirements = config::module_requirements(*config.module);
  std::size_t left = requirements.size() + config.children.size();
  const auto draw_branch = [&](std::string_view label) {
    out += fmt::format("{}{}── {}\n", indent, --left == 0 ? "└" : "├", label);
  };
  for (const auto& [provider, requirement] : requirements) {
    const std::string constraints = requirement.constraints.text();
    draw_branch(fmt::format("provider[{}]{}{}", provider.text(), constraints.empty() ? "" : " ",
                            constraints));
  }
  for (const auto& [name, child] : config.children) {
    draw_branch("module." + name);
    draw_requirements(*child, indent + (left == 0 ? "    " : "│   "), out);
  }
}

int run_providers(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  project::Options options = invocation.project_options();
  const auto& operands = invocation.arguments.operands();
  if (!operands.empty()) options.module_directory = invocation.path(operands.front());
  project::Project& project = invocation.open_project(std::move(options));
  const auto session = project.open_state({}, diagnostics);
  const config::Config* tree = session ? project.config(&session->state(), diagnostics) : nullptr;
  if (tree == nullptr) return 1;
  if (tree->module->files.empty()) {
    diagnostics.error("no-configuration-to-list"_code, "No configuration files")
        .because("This folder has no .tf or .tofu files.")
        .fix("Go to a root module, or name one with -chdir.");
    return 1;
  }

  std::string out = "\nProviders required by configuration:\n.\n";
  draw_requirements(*tree, "", out);
  state::State state = session->state();
  install::adopt_providers(state, *tree, diagnostics);
  config::Requirements in_state;
  install::add_state_requirements(state, in_state);
  out += in_state.empty() ? "\n" : "\nProviders required by state:\n\n";
  for (const auto& entry : in_state) out += fmt::format("    provider[{}]\n\n", entry.first.text());
  invocation.terminal.out(out);
  return 0;
}

}  // namespace

Command providers_command() {
  return {.summary = "Show which modules require which providers",
          .description =
              "Draws the module tree with the providers and version constraints of each module, "
              "and lists the providers that have objects in the state.",
          .example = "loam providers",
          .operands = "[DIR]",
          .max_operands = 1,
          .flags = combine({{text_flag("test-directory", "DIR", "")}, variable_flags()}),
          .run = run_providers};
}

}  // namespace loam::cli
