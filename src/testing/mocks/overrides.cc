#include "testing/mocks/overrides.h"

#include <fmt/core.h>

namespace loam::testing {
namespace {

template <typename Map>
void add_file_overrides(const Map& of_file, Map& in_force, Diagnostics& diagnostics) {
  for (const auto& [target, block] : of_file) {
    if (in_force.try_emplace(target, block).second) continue;
    diagnostics
        .warning("override-hidden"_code,
                 fmt::format("Multiple `{}` blocks for the same address", block.block_type))
        .at(block.range)
        .because(
            fmt::format("The run overrides {} too, and only its block counts.", target.text()));
  }
}

void report_absent_target(std::string_view kind, const std::string& name, const Override& block,
                          Diagnostics& diagnostics) {
  diagnostics.error("override-target-missing"_code, fmt::format("{} not found: {}", kind, name))
      .at(block.range)
      .because("The module that this run tests has no such block.")
      .fix("Correct the target, or move the override into the runs that it is meant for.");
}

void check_resource_override(const config::Config& root, const address::ConfigResource& target,
                             const Override& block, Diagnostics& diagnostics) {
  const config::Config* place = root.descendant(target.module);
  const address::Mode mode = target.resource.mode;
  const std::string_view kind =
      mode == address::Mode::managed ? "resource" : address::mode_name(mode);
  if (place == nullptr) {
    report_absent_target("Module", target.module.text(), block, diagnostics);
  } else if (!place->module->resources.contains(target.resource)) {
    report_absent_target("Resource", target.text(), block, diagnostics);
  } else if (!block.block_type.ends_with(kind)) {
    diagnostics
        .error("override-target-kind"_code,
               fmt::format("Unsupported `{}` target in `{}` block", kind, block.block_type))
        .at(block.range)
        .because(fmt::format("{} is another kind of block than this overrides.", target.text()))
        .fix(
            "Use override_resource for a resource, override_data for a data source, and "
            "mock_provider for an ephemeral resource.");
  }
}

void check_module_override(const config::Config& root, const address::ModulePath& target,
                           const Override& block, Diagnostics& diagnostics) {
  const config::Config* place = root.descendant(target);
  if (place == nullptr) {
    report_absent_target("Module", target.text(), block, diagnostics);
    return;
  }
  for (std::size_t index = 0; index < block.values.size(); ++index) {
    const std::string_view name = block.values.key(index);
    if (place->module->outputs.contains(name)) continue;
    diagnostics.warning("override-output-unknown"_code, fmt::format("Output not found: {}", name))
        .at(block.range)
        .because(fmt::format("{} has no such output, so the value is not used.", target.text()));
  }
}

std::shared_ptr<const config::Module> hollowed(const config::Module& original, const Value& outputs,
                                               hcl::Literals& literals) {
  auto module = std::make_shared<config::Module>(
      config::Module{.variables = original.variables,
                     .outputs = original.outputs,
                     .required_providers = original.required_providers});
  for (auto& [name, variable] : module->variables) variable.validations.clear();
  for (auto& [name, output] : module->outputs) {
    output.expression = literals.make(outputs.get(name), output.range);
    output.depends_on.clear();
    output.preconditions.clear();
  }
  return module;
}

std::unique_ptr<config::Config> copy_tree(const config::Config& original,
                                          const config::Config* parent, const Overrides& overrides,
                                          hcl::Literals& literals) {
  auto copy = std::make_unique<config::Config>(config::Config{original.path,
                                                              parent,
                                                              original.call,
                                                              original.module,
                                                              original.source,
                                                              original.version,
                                                              original.directory,
                                                              {},
                                                              original.default_host});
  if (const auto found = overrides.modules.find(original.path); found != overrides.modules.end()) {
    copy->module = hollowed(*original.module, found->second.values, literals);
    return copy;
  }
  for (const auto& [name, child] : original.children) {
    copy->children[name] = copy_tree(*child, copy.get(), overrides, literals);
  }
  return copy;
}

}  // namespace

Overrides overrides_in_force(const TestFile& file, const Run& run, const config::Config& root,
                             Diagnostics& diagnostics) {
  Overrides all = run.overrides;
  add_file_overrides(file.overrides.resources, all.resources, diagnostics);
  add_file_overrides(file.overrides.modules, all.modules, diagnostics);
  for (const auto& [target, block] : all.resources) {
    check_resource_override(root, target, block, diagnostics);
  }
  for (const auto& [target, block] : all.modules) {
    check_module_override(root, target, block, diagnostics);
  }
  return all;
}

std::unique_ptr<config::Config> with_modules_overridden(const config::Config& original,
                                                        const Overrides& overrides,
                                                        hcl::Literals& literals) {
  return copy_tree(original, nullptr, overrides, literals);
}

}  // namespace loam::testing
