#include "engine/run/named_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/thread.h"
#include "engine/run/conditions.h"
#include "engine/run/scope.h"

namespace loam::engine {
namespace {

std::optional<config::Input> argument_for(Run& run, const config::Variable& variable,
                                          const Frame& frame, Diagnostics& diagnostics) {
  const auto argument = frame.site.call->arguments.find(variable.name);
  if (argument == frame.site.call->arguments.end()) return std::nullopt;
  const hcl::Expression& expression = *argument->second.expression;
  const ModuleScope caller(run, *frame.parent, &frame.iteration);
  config::Input input{.value = hcl::evaluate(expression, caller, diagnostics),
                      .range = hcl::range_of(expression)};
  if (!variable.ephemeral && has(input.value.deep_marks(), Marks::ephemeral)) {
    diagnostics.error("ephemeral-argument"_code, "Variable does not allow ephemeral value")
        .at(input.range)
        .because(fmt::format("The module may store var.{}, and this value must not be stored.",
                             variable.name))
        .fix("Set ephemeral = true on the variable, or pass ephemeralasnull(…).");
  }
  return input;
}

std::optional<config::Input> root_input(Run& run, const config::Variable& variable) {
  const auto given = run.options.variables.find(variable.name);
  if (given != run.options.variables.end()) return given->second;
  const bool may_be_missing = run.phase() == Phase::inspect && !variable.default_value;
  if (may_be_missing || run.phase() == Phase::validate) return config::Input{Value::unknown()};
  return std::nullopt;
}

void evaluate_variable(Run& run, const Node& node, Frame& frame, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  const config::Variable& variable = *declaration.variable;
  const std::size_t errors = diagnostics.error_count();
  const std::optional<config::Input> input =
      frame.parent ? argument_for(run, variable, frame, diagnostics) : root_input(run, variable);
  if (diagnostics.error_count() != errors) return;
  const Value value = config::settle_variable(variable, input ? &*input : nullptr,
                                              frame.address.qualify(declaration.name), diagnostics);
  frame.values[declaration.slot] = value;
  if (diagnostics.error_count() != errors || variable.validations.empty()) return;
  // A line of a variables file is never shown, since it may hold a secret.
  const Range blame = frame.parent && input ? input->range : variable.range;
  check_conditions({run, node, frame.address, {}, blame}, RuleKind::variable_validation,
                   variable.validations, ModuleScope(run, frame), diagnostics);
}

/// The expression of a local or an output.
Value value_of(Run& run, const Node& node, const Frame& frame, const hcl::Expression& expression,
               Diagnostics& diagnostics) {
  Constants* constants = run.options.constants;
  if (const Value* constant = constants ? constants->find(node) : nullptr) return *constant;
  const std::size_t reported = diagnostics.size();
  Value value = hcl::evaluate(expression, ModuleScope(run, frame), diagnostics);
  if (constants && run.phase() == Phase::validate && diagnostics.size() == reported) {
    constants->offer(node, value);
  }
  return value;
}

void evaluate_output(Run& run, const Node& node, Frame& frame, Diagnostics& diagnostics) {
  const config::Output& output = *node.declaration->output;
  if (output.ephemeral && !frame.parent) {
    diagnostics.error("ephemeral-root-output"_code, "Invalid output configuration")
        .at(output.range)
        .because("The outputs of the root module are stored, so none can be ephemeral.")
        .fix("Remove ephemeral = true, or call this module from another.");
    return;
  }
  const ModuleScope scope(run, frame);
  const std::size_t errors = diagnostics.error_count();
  check_conditions({run, node, frame.address}, RuleKind::output_precondition, output.preconditions,
                   scope, diagnostics);
  if (diagnostics.error_count() != errors) return;
  Value value = value_of(run, node, frame, *output.expression, diagnostics);
  if (!output.ephemeral && has(value.deep_marks(), Marks::ephemeral)) {
    diagnostics.error("ephemeral-output"_code, "Output does not allow ephemeral value")
        .at(hcl::range_of(*output.expression))
        .because("The output may be stored, and its value must not be.")
        .fix(frame.parent ? "Set ephemeral = true on the output."
                          : "Leave the ephemeral part out with ephemeralasnull(…).");
  } else if (!frame.parent && !output.sensitive && has(value.deep_marks(), Marks::sensitive)) {
    diagnostics.error("sensitive-output"_code, "Output refers to sensitive values")
        .at(output.range)
        .because("A root output is shown after each apply, and this one would reveal a secret.")
        .fix("Set sensitive = true on the output, or use nonsensitive(…) if it is no secret.");
  }
  frame.values[node.declaration->slot] =
      value.marked((output.sensitive ? Marks::sensitive : Marks::none) |
                   (output.ephemeral ? Marks::ephemeral : Marks::none));
}

void expand_call(Run& run, const Declaration& declaration, Frame& frame, Diagnostics& diagnostics) {
  CallValues& call = frame.calls[declaration.slot];
  call.expansion = expand_in(run, frame, declaration.call->repetition, diagnostics);
  if (run.phase() == Phase::validate) call.expansion = {.instances = {Iteration{}}};
  const Site& child = *frame.site.children[declaration.slot];
  for (const Iteration& iteration : call.expansion.instances) {
    call.frames.push_back(&run.frames(child).emplace_back(child, &frame, iteration));
  }
}

void finish_call(const Declaration& done, Frame& frame) {
  const Declaration& declaration = frame.site.facts->declarations[done.index - 1];
  CallValues& call = frame.calls[declaration.slot];
  // As in OpenTofu, expressions see the instances of a repeated module only through its outputs.
  const auto& [count, for_each, enabled] = declaration.call->repetition;
  if ((count || for_each || enabled) &&
      frame.site.children[declaration.slot]->config->module->outputs.empty()) {
    call.whole = Expansion{call.expansion.shape}.collect({});
    return;
  }
  std::vector<Value> instances;
  instances.reserve(call.frames.size());
  for (const Frame* child : call.frames) instances.push_back(child->outputs());
  call.whole = call.expansion.collect(std::move(instances));
}

void evaluate_in_frame(Run& run, const Node& node, Frame& frame, Diagnostics& diagnostics) {
  const Declaration& declaration = *node.declaration;
  const Trail trail(frame, declaration.name, diagnostics);
  run.checks.expect(node, frame.address, {});
  switch (declaration.kind) {
    case NodeKind::variable: evaluate_variable(run, node, frame, diagnostics); break;
    case NodeKind::local:
      frame.values[declaration.slot] =
          value_of(run, node, frame, *declaration.local->expression, diagnostics);
      break;
    case NodeKind::output: evaluate_output(run, node, frame, diagnostics); break;
    case NodeKind::call: expand_call(run, declaration, frame, diagnostics); break;
    case NodeKind::call_done: finish_call(declaration, frame); break;
    case NodeKind::check:
      check_conditions({run, node, frame.address}, RuleKind::check_assertion,
                       declaration.check->assertions, ModuleScope(run, frame), diagnostics);
      break;
    default: break;
  }
}

}  // namespace

void evaluate_node(Run& run, const Node& node, Diagnostics& diagnostics) {
  constexpr std::size_t frames_per_batch = 256;
  run.checks.open(node);
  std::deque<Frame>& frames = run.frames(*node.site);
  // A call adds to its module's frames, whose order must not depend on timing.
  if (frames.size() <= frames_per_batch || node.kind() == NodeKind::call) {
    const std::size_t errors = diagnostics.error_count();
    for (Frame& frame : frames) {
      evaluate_in_frame(run, node, frame, diagnostics);
      // As in OpenTofu, a call that cannot be expanded is reported once.
      if (node.kind() == NodeKind::call && diagnostics.error_count() != errors) return;
    }
    return;
  }
  std::vector<Diagnostics> problems((frames.size() + frames_per_batch - 1) / frames_per_batch);
  parallel_for(problems.size(), [&](std::size_t batch) {
    const std::size_t end = std::min(frames.size(), (batch + 1) * frames_per_batch);
    for (std::size_t index = batch * frames_per_batch; index < end; ++index) {
      evaluate_in_frame(run, node, frames[index], problems[batch]);
    }
  });
  for (Diagnostics& found : problems) diagnostics.append(std::move(found));
}

}  // namespace loam::engine
