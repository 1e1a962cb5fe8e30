#include "stack/run/settle.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "stack/copy/working_copy.h"
#include "stack/run/mocks.h"
#include "stack/run/outputs.h"

namespace loam::stack {
namespace {

using Outputs = std::function<Value(const Section&, Diagnostics&)>;

ReadRequest request_for(const Unit& unit, const Options& options, Outputs outputs) {
  return {.path = unit.file,
          .roles = unit.file_roles,
          .working_directory =
              WorkingCopy::locate(unit.draft.merged, unit.directory, options).directory,
          .outputs = std::move(outputs)};
}

Section read_with(RunContext& context, const Unit& unit, Outputs outputs,
                  Diagnostics& diagnostics) {
  Session& session = context.session;
  return read_unit(session, request_for(unit, session.options(), std::move(outputs)), diagnostics)
      .merged;
}

/// So that an unknown in a block which this command does not use is no obstacle.
void drop_unused(Section& settings, const CommandLine& command) {
  const std::array<std::string, 6> used{command.name(), command.previews,
                                        "init",         "init-from-module",
                                        "read-config",  "terragrunt-read-config"};
  std::erase_if(settings.sections, [](const Section& block) {
    return block.type == "dependency" || block.type == "feature";
  });
  for (Section& block : settings.sections) {
    if (block.type == "generate" && block.is_on("disable")) block.settings.erase("contents");
    if (block.type != "terraform") continue;
    std::erase_if(block.sections, [&](const Section& inner) {
      return inner.value("commands").is_wholly_known() &&
             std::ranges::none_of(
                 used, [&](const std::string& name) { return inner.lists("commands", name); });
    });
  }
}

/// Takes what is not known from `other`, which may be null, and drops all marks.
void make_known(Section& section, const Section* other, const std::string& prefix, Settled& settled,
                Diagnostics& diagnostics) {
  for (auto& [name, setting] : section.settings) {
    const bool may_stay = name == "inputs" && setting.value.is_known();
    if (!may_stay && !setting.value.is_wholly_known()) {
      if (other != nullptr) setting.value = fill_unknowns(setting.value, other->value(name));
      settled.stand_ins.push_back(prefix + name);
      if (name == "inputs" ? !setting.value.is_known() : !setting.value.is_wholly_known()) {
        diagnostics.error("setting-needs-outputs"_code, "Setting is not known yet")
            .at(setting.range)
            .because(fmt::format(
                "{}{} must be known, but uses an output that a dependency has yet to apply.",
                prefix, name))
            .fix("Apply the dependency first, or give that output in its block's mock_outputs.");
      }
    }
    settled.secrets.add(setting.value);
    setting.value = setting.value.deep_unmarked();
  }
  for (Section& inner : section.sections) {
    make_known(inner, other == nullptr ? nullptr : other->find(inner.type, inner.label),
               prefix + inner.title() + ".", settled, diagnostics);
  }
}

}  // namespace

std::optional<Settled> settle_unit(RunContext& context, const Unit& unit,
                                   const CommandLine& command, Diagnostics& diagnostics) {
  Settled settled;
  std::vector<Value> used_outputs;
  std::map<std::string, Section> mocked;  // By place.
  const auto truth = [&](const Section& dependency, Diagnostics& problems) {
    const DependencyOutputs outputs = dependency_outputs(context, dependency, command, problems);
    settled.is_provisional = settled.is_provisional || outputs.is_provisional;
    used_outputs.push_back(outputs.stand_in);
    if (outputs.is_mocked) mocked.emplace(dependency.range.place(), dependency);
    return outputs.truth;
  };
  settled.settings = read_with(context, unit, truth, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  const ReadRequest request = request_for(unit, context.session.options(), truth);
  for (const auto& [place, dependency] : std::exchange(mocked, {})) {
    if (!rests_on_mocks(context.session, request, dependency)) continue;
    if (command.needs_real_values()) refuse_mocks(dependency, diagnostics);
    settled.is_provisional = true;
    settled.stand_ins.push_back(dependency.title());
  }
  drop_unused(settled.settings, command);
  settled.marked_inputs = settled.settings.value("inputs");

  std::optional<Section> estimate;
  if (settled.is_provisional && !settled.settings.as_value().is_wholly_known()) {
    Diagnostics only_an_estimate;
    const auto stand_in = [&](const Section& dependency, Diagnostics& problems) {
      return dependency_outputs(context, dependency, command, problems).stand_in;
    };
    estimate = read_with(context, unit, stand_in, only_an_estimate);
    settled.secrets.add(estimate->value("inputs"));
    settled.marked_inputs = fill_unknowns(settled.marked_inputs, estimate->value("inputs"));
    settled.stand_in_inputs = members_of(estimate->value("inputs").deep_unmarked());
  }
  if (!settled.settings.value("inputs").is_known() && command.name() != "plan" &&
      !command.is_apply()) {
    settled.settings.settings.erase("inputs");
  }
  make_known(settled.settings, estimate ? &*estimate : nullptr, "", settled, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  // A setting such as a generated file may hold a secret among other text.
  if (!settled.secrets.empty()) settled.secrets.add(Value::tuple(std::move(used_outputs)));
  return settled;
}

Section current_settings(RunContext& context, const Unit& unit, Diagnostics& diagnostics) {
  const auto truth = [&](const Section& dependency, Diagnostics& problems) {
    return dependency_outputs(context, dependency, {{"render"}}, problems).truth;
  };
  return read_with(context, unit, truth, diagnostics);
}

}  // namespace loam::stack
