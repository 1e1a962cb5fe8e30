#include <fmt/core.h>

#include "cli/command.h"
#include "cli/program.h"
#include "install/identity.h"
#include "testing/suite.h"

namespace loam::cli {
namespace {

struct Branch {
  std::string label;
  std::vector<Branch> children;
};

std::vector<Branch> provider_branches(const config::Requirements& requirements) {
  std::vector<Branch> branches;
  for (const auto& [provider, requirement] : requirements) {
    const std::string constraints = requirement.constraints.text();
    branches.push_back({fmt::format("provider[{}]{}{}", provider.text(),
                                    constraints.empty() ? "" : " ", constraints)});
  }
  return branches;
}

std::vector<Branch> module_branches(const config::Config& config) {
  std::vector<Branch> branches = provider_branches(config::module_requirements(*config.module));
  for (const auto& [name, child] : config.children) {
    branches.push_back({"module." + name, module_branches(*child)});
  }
  return branches;
}

Branch test_branch(const testing::TestFile& file, const config::Config& root) {
  Branch branch{file.key(), provider_branches(testing::own_requirements(file, root))};
  for (const testing::Run& run : file.runs) {
    if (run.config) branch.children.push_back({"run." + run.name, module_branches(*run.config)});
  }
  return branch;
}

void draw_branches(const std::vector<Branch>& branches, const std::string& indent,
                   std::string& out) {
  for (const Branch& branch : branches) {
    const bool last = &branch == &branches.back();
    out += fmt::format("{}{}── {}\n", indent, last ? "└" : "├", branch.label);
    draw_branches(branch.children, indent + (last ? "    " : "│   "), out);
  }
}

int run_providers(Invocation& invocation) {
  Diagnostics& diagnostics = invocation.diagnostics;
  project::Options options = invocation.project_options();
  const auto& operands = invocation.arguments.operands();
  if (!operands.empty()) options.module_directory = invocation.path(operands.front());
  project::Project* project = open_with_program(invocation, std::move(options));
  if (project == nullptr) return 1;
  testing::Suite tests(*project, invocation.arguments.text("test-directory"));
  const auto session = project->open_state({}, diagnostics);
  const config::Config* tree = session ? project->config(&session->state(), diagnostics) : nullptr;
  if (tree == nullptr) return 1;
  if (tree->module->files.empty()) {
    diagnostics.error("no-configuration-to-list"_code, "No configuration files")
        .because("This folder has no .tf or .tofu files.")
        .fix("Go to a root module, or name one with -chdir.");
    return 1;
  }

  std::string out = "\nProviders required by configuration:\n.\n";
  std::vector<Branch> branches = module_branches(*tree);
  for (const testing::TestFile& file : tests.files()) branches.push_back(test_branch(file, *tree));
  draw_branches(branches, "", out);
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
          .flags = combine({test_directory_flags(), variable_flags(), program_flags()}),
          .run = run_providers};
}

}  // namespace loam::cli
