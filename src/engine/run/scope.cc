#include "engine/run/scope.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/strings.h"
#include "engine/analysis/linker.h"
#include "engine/analysis/provider_binding.h"
#include "engine/run/unknown_origin.h"

namespace loam::engine {
namespace {

/// Stands in while validating for a function that only the configured provider may have.
const hcl::Function& undecided_function() {
  static const hcl::Function function{
      .variadic = hcl::Parameter{.allow_null = true, .allow_unknown = true, .allow_dynamic = true},
      .run = [](const hcl::Call&) { return Value::unknown(); }};
  return function;
}

/// A module's outputs as validation sees them: the names are known, and nothing else.
Value unknown_outputs(const Site& child) {
  std::vector<TypeAttribute> attributes;
  for (const auto& [name, output] : child.config->module->outputs) attributes.push_back({name});
  const Type type = Type::object(std::move(attributes));
  const config::Repetition& repetition = child.call->call->repetition;
  if (repetition.count) return Value::unknown(Type::list(type));
  return Value::unknown(repetition.for_each ? Type::map(type) : type);
}

}  // namespace

ModuleScope ModuleScope::with_self(Value self) const {
  ModuleScope scope = *this;
  scope.self_ = std::move(self);
  return scope;
}

hcl::Resolved ModuleScope::resolve(const hcl::Traversal& traversal,
                                   Diagnostics& diagnostics) const {
  const auto& links = site_.facts->links;
  if (const auto known = links.find(&traversal); known != links.end()) return follow(known->second);
  // Not part of the configuration: typed at the console, or asserted by a test.
  const std::optional<Link> link = link_reference(*site_.facts, traversal, {}, diagnostics);
  if (link && check_attributes(*link, {}, diagnostics)) return follow(*link);
  return {Value::unknown(), traversal.steps.size()};
}

hcl::Resolved ModuleScope::follow(const Link& link) const {
  using Kind = address::Reference::Kind;
  const address::Reference& reference = link.reference;
  if (link.target && !frame_) return {Value::unknown(), reference.steps};
  switch (reference.kind) {
    case Kind::variable: return {variable(*link.target), reference.steps};
    case Kind::local: return {frame_->values[link.target->slot], reference.steps};
    case Kind::resource: return resource(link);
    case Kind::module: return module(link);
    case Kind::count:
    case Kind::each: return {iteration_value(reference), reference.steps};
    case Kind::path: return {path(reference.name), reference.steps};
    case Kind::self: return {self_, reference.steps};
    case Kind::engine: break;
  }
  if (reference.name == "workspace")
    return {Value::string(run_.context.workspace), reference.steps};
  return {Value::boolean(run_.phase() == Phase::apply).marked(Marks::ephemeral), reference.steps};
}

Value ModuleScope::variable(const Declaration& declaration) const {
  if (run_.phase() != Phase::validate) return frame_->values[declaration.slot];
  // A module must be valid for all inputs, not only for those that it is given.
  const config::Variable& variable = *declaration.variable;
  return Value::unknown(variable.constraint.type.without_optionals())
      .marked((variable.sensitive ? Marks::sensitive : Marks::none) |
              (variable.ephemeral ? Marks::ephemeral : Marks::none));
}

hcl::Resolved ModuleScope::resource(const Link& link) const {
  const address::Reference& reference = link.reference;
  const ResourceValues& values = frame_->resources[link.target->slot];
  if (!reference.key.is_none()) {
    if (const auto position = values.expansion().find_loosely(reference.key)) {
      // One without a value may be gone, which the whole resource tells.
      Value instance = values.instance(*position);
      if (instance.is_known() || run_.phase() != Phase::plan) {
        return {std::move(instance), reference.steps + 1};
      }
    }
  }
  Value whole = values.whole();
  if (!whole.is_known() && reference.resource.mode == address::Mode::ephemeral) {
    whole = whole.marked(Marks::ephemeral);
  }
  return {std::move(whole), reference.steps};
}

hcl::Resolved ModuleScope::module(const Link& link) const {
  const address::Reference& reference = link.reference;
  if (run_.phase() == Phase::validate) {
    return {unknown_outputs(*site_.children[link.target->slot]), reference.steps};
  }
  const CallValues& call = frame_->calls[link.target->slot];
  const Declaration* output = named_output(site_, link);
  if (!output) return {call.whole, reference.steps};
  if (const auto position = call.expansion.find_loosely(reference.key)) {
    return {call.frames[*position]->values[output->slot],
            reference.steps + (reference.key.is_none() ? 1 : 2)};
  }
  // No such instance. The evaluator words that, given the keys that do exist.
  return {call.expansion.collect(std::vector(call.frames.size(), Value::unknown())),
          reference.steps};
}

Value ModuleScope::iteration_value(const address::Reference& reference) const {
  const bool known = iteration_ && !iteration_->key.is_none();
  if (reference.name == "value") return known ? iteration_->each_value : Value::unknown();
  if (known) return iteration_->key.value();
  return Value::unknown(reference.name == "index" ? Type::number() : Type::string());
}

Value ModuleScope::path(std::string_view name) const {
  if (name == "cwd") return Value::string(run_.context.start_directory);
  return Value::string((name == "module" ? *site_.config : run_.context.config).directory);
}

const hcl::Function* ModuleScope::function(std::string_view name, const Range& range,
                                           Diagnostics& diagnostics) const {
  const auto parts = name.starts_with("provider::") ? split_function_name(name) : std::nullopt;
  if (!parts) return run_.functions.require(name, range, diagnostics);

  const address::Provider provider = site_.config->provider_named(parts->provider);
  const auto node = site_.function_providers.find(parts->prefix);
  const bool has_block = node != site_.function_providers.end();
  provider::Provider* process = has_block ? run_.providers.configured(node->second, {}) : nullptr;
  if (!process) process = run_.providers.any(provider, diagnostics);
  const auto schema = process ? run_.context.providers.schema(provider, diagnostics) : nullptr;
  if (!schema) return nullptr;
  if (const auto* found = run_.providers.function(*process, *schema, parts->function)) return found;
  if (has_block && run_.phase() == Phase::validate) return &undecided_function();

  std::vector<std::string> offered;
  for (const hcl::Function& each : process->functions()) offered.push_back(each.name);
  diagnostics.error("unknown-provider-function"_code, "Function not found in provider")
      .at(range)
      .because(fmt::format("The provider {} has no function {}.", provider.short_text(),
                           quote(parts->function)))
      .fix(did_you_mean(parts->function, offered, "Check the name, and the provider's version."));
  return nullptr;
}

Expansion expand_in(Run& run, const Frame& frame, const config::Repetition& repetition,
                    Diagnostics& diagnostics) {
  if (run.instances > limits::instances) return {};
  // As in OpenTofu, so that a module without instances is not refused for it.
  if (repetition.enabled && run.phase() == Phase::validate) return {};
  Diagnostics problems;
  Expansion expansion =
      expand(repetition, ModuleScope(run, frame), run.options.unknown_repetition, problems);
  for (const auto* expression : {repetition.count, repetition.for_each, repetition.enabled}) {
    if (expression && problems.has_errors()) explain_unknowns(run, frame, *expression, problems);
  }
  diagnostics.append(std::move(problems));
  // The counts of nested modules multiply.
  const std::size_t before = run.instances.fetch_add(expansion.instances.size());
  if (before + expansion.instances.size() <= limits::instances) return expansion;
  if (!run.halted.exchange(true)) {
    const hcl::Expression* cause = repetition.count ? repetition.count : repetition.for_each;
    diagnostics.error("too-many-instances"_code, "Too many instances")
        .at(cause             ? hcl::range_of(*cause)
            : frame.site.call ? frame.site.call->range
                              : Range{})
        .because(
            fmt::format("A configuration may have {} instances of resources and modules in all.",
                        limits::instances))
        .fix("Check the count and for_each of nested modules, or split the configuration.");
  }
  return {};
}

}  // namespace loam::engine
