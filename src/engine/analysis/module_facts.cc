#include "engine/analysis/module_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/strings.h"
#include "config/merged_body.h"
#include "engine/analysis/linker.h"
#include "provisioner/provisioner.h"
#include "schema/traversal_check.h"

namespace loam::engine {
namespace {

BoundBody bind_body(const hcl::Body& body, schema::BlockPtr block) {
  BoundBody bound;
  bound.decoder = schema::Decoder(body, std::move(block), bound.problems);
  return bound;
}

std::optional<BoundBody> bind_connection(const hcl::BodyPtr& body) {
  if (!body) return std::nullopt;
  return bind_body(*body, provisioner::connection_schema());
}

/// The resource's block, with what a provisioner's own sets put over it. Either may be null.
hcl::BodyPtr refined_connection(const hcl::BodyPtr& shared, const hcl::BodyPtr& own) {
  if (shared && own) return config::override_body(shared, own);
  return own ? own : shared;
}

Provisioning bind_provisioners(const std::vector<config::Provisioner>& provisioners,
                               const hcl::BodyPtr& connection) {
  Provisioning provisioning{.connection = bind_connection(connection)};
  for (const config::Provisioner& provisioner : provisioners) {
    ProvisionerFacts& facts = provisioning.provisioners.emplace_back();
    facts.config = &provisioner;
    facts.connection = bind_connection(refined_connection(connection, provisioner.connection));
    if (auto block = provisioner::find_schema(provisioner.type)) {
      facts.body = bind_body(*provisioner.body, std::move(block));
    }
  }
  return provisioning;
}

void report_unknown_type(const config::Resource& resource, const provider::ProviderSchema& schema,
                         Diagnostics& diagnostics) {
  const address::Mode mode = resource.address.mode;
  const std::string& type = resource.address.type;
  const bool is_data = mode == address::Mode::data;
  const char* summary = is_data                          ? "Invalid data source"
                        : mode == address::Mode::managed ? "Invalid resource type"
                                                         : "Invalid ephemeral resource";
  const bool as_other = !!schema.find(is_data ? address::Mode::managed : address::Mode::data, type);
  diagnostics.error("unknown-resource-type"_code, summary)
      .at(resource.type_range)
      .because(fmt::format("The provider {} has no {} called {}.", resource.provider.short_text(),
                           is_data ? "data source" : "such resource type", quote(type)))
      .fix(as_other ? fmt::format("It has that name for a {} block.", is_data ? "resource" : "data")
                    : did_you_mean(type, schema.types(mode),
                                   "Check the name, and the provider's version."));
}

LocalNames names_in(const config::Repetition& repetition) {
  return {.count = repetition.count != nullptr, .each = repetition.for_each != nullptr};
}

class ModuleAnalysis {
 public:
  ModuleAnalysis(const config::Config& config, SchemaSource& schemas, ModuleFacts& facts)
      : config_(config), module_(*config.module), schemas_(schemas), facts_(facts) {}

  void run(const std::deque<config::Resource>& generated) {
    declare_values();
    for (const auto& [address, resource] : module_.resources) declare_resource(resource, false);
    for (const config::Resource& resource : generated) declare_resource(resource, true);
    declare_blocks();
    for (Declaration& declaration : facts_.declarations) link(declaration);
    for (const config::Removed& removed : module_.removed) {
      Provisioning& provisioning = facts_.removed[&removed];
      provisioning = bind_provisioners(removed.provisioners, nullptr);
      Needs unused;  // `config` allows only names that need nothing.
      link_provisioning(provisioning, {.count = true, .each = true, .self_without_block = true},
                        unused);
    }
    bind_provider_meta();
  }

 private:
  Declaration& declare(NodeKind kind, std::string name, const Range& range) {
    Declaration& declaration = facts_.declarations.emplace_back();
    declaration.kind = kind;
    declaration.index = static_cast<std::uint32_t>(facts_.declarations.size() - 1);
    declaration.name = std::move(name);
    declaration.range = range;
    if (kind <= NodeKind::output) declaration.slot = facts_.value_count++;
    if (kind == NodeKind::resource) declaration.slot = facts_.resource_count++;
    if (kind == NodeKind::call) declaration.slot = facts_.call_count++;
    facts_.by_name.emplace(declaration.name, &declaration);
    return declaration;
  }

  void declare_values() {
    for (const auto& [name, variable] : module_.variables) {
      declare(NodeKind::variable, "var." + name, variable.range).variable = &variable;
    }
    for (const auto& [name, local] : module_.locals) {
      declare(NodeKind::local, "local." + name, local.range).local = &local;
    }
    for (const auto& [name, output] : module_.outputs) {
      declare(NodeKind::output, "output." + name, output.range).output = &output;
    }
  }

  void declare_resource(const config::Resource& resource, bool generated) {
    Declaration& declaration = declare(NodeKind::resource, resource.address.text(), resource.range);
    declaration.resource = &resource;
    declaration.generated = generated;
    declaration.provisioning = bind_provisioners(resource.provisioners, resource.connection);
    const provider::ProviderSchema* schema = schemas_.get(resource.provider);
    if (!schema) return;
    declaration.schema = schema->find(resource.address.mode, resource.address.type);
    if (!declaration.schema) {
      report_unknown_type(resource, *schema, declaration.body.problems);
    } else {
      declaration.body = bind_body(*resource.body, declaration.schema.block);
      if (generated) declaration.body.problems = {};
      for (const hcl::Traversal* ignored : resource.ignore_changes) {
        schema::check_traversal(*declaration.schema.block, ignored->steps,
                                declaration.body.problems);
      }
    }
    if (declaration.body.problems.has_errors()) schemas_.doubted.insert(resource.provider);
  }

  void declare_blocks() {
    for (const auto& [name, call] : module_.calls) {
      declare(NodeKind::call, "module." + name, call.range).call = &call;
      declare(NodeKind::call_done, "module." + name + " (close)", call.range).call = &call;
    }
    for (const auto& [name, provider] : module_.providers) {
      Declaration& declaration = declare(NodeKind::provider, "provider." + name, provider.range);
      declaration.provider = &provider;
      const provider::ProviderSchema* schema = schemas_.get(provider.provider);
      if (!schema) continue;
      declaration.schema = schema->settings();
      declaration.body = bind_body(*provider.body, declaration.schema.block);
      if (declaration.body.problems.has_errors()) schemas_.doubted.insert(provider.provider);
    }
    for (const auto& [name, check] : module_.checks) {
      declare(NodeKind::check, "check." + name, check.range).check = &check;
    }
    for (const config::Import& import : module_.imports) {
      declare(NodeKind::import, "import." + import.resource.text(), import.range).import = &import;
    }
  }

  void bind_provider_meta() {
    for (const auto& [name, body] : module_.provider_meta) {
      const address::Provider provider = config_.provider_named(name);
      const auto loaded = schemas_.loaded.find(provider);
      if (loaded == schemas_.loaded.end() || !loaded->second) continue;
      BoundBody& bound = facts_.provider_meta[provider];
      if (const schema::Schema schema = loaded->second->meta()) {
        bound = bind_body(*body, schema.block);
      } else {
        bound.problems
            .error("provider-meta-unsupported"_code,
                   fmt::format("Provider {} doesn't support provider_meta", provider.text()))
            .at(body->missing_item_range())
            .fix("Remove the provider_meta block.");
      }
    }
  }

  const Link* add(const hcl::Traversal& traversal, const LocalNames& names, Needs& needs) {
    const std::optional<Link> link = link_reference(facts_, traversal, names, needs.problems);
    if (!link) return nullptr;
    if (!check_attributes(*link, names, needs.problems)) {
      schemas_.doubted.insert((link->target ? link->target : names.self)->resource->provider);
    }
    needs.links.push_back(&facts_.links.emplace(&traversal, *link).first->second);
    return needs.links.back();
  }

  void add(const hcl::Uses& uses, const LocalNames& names, Needs& needs) {
    for (const hcl::Traversal* traversal : uses.traversals) add(*traversal, names, needs);
    for (const hcl::FunctionUse& function : uses.functions) {
      if (function.name.starts_with("provider::")) needs.provider_functions.push_back(function);
    }
  }

  void add(const hcl::Expression* expression, const LocalNames& names, Needs& needs) {
    if (!expression) return;
    hcl::Uses uses;
    hcl::collect_uses(*expression, uses);
    add(uses, names, needs);
  }

  void add(const std::vector<config::Condition>& rules, const LocalNames& names, Needs& needs) {
    for (const config::Condition& rule : rules) {
      add(rule.condition, names, needs);
      add(rule.error_message, names, needs);
    }
  }

  void add(const config::Repetition& repetition, Needs& needs) {
    add(repetition.count, {}, needs);
    add(repetition.for_each, {}, needs);
    Needs of_enabled;
    add(repetition.enabled, {}, of_enabled);
    take_leniently(std::move(of_enabled), needs);
  }

  /// For what OpenTofu does not validate: a fault is an error only where a plan evaluates it.
  static void take_leniently(Needs found, Needs& needs) {
    std::ranges::copy(found.links, std::back_inserter(needs.links));
    std::ranges::copy(found.provider_functions, std::back_inserter(needs.provider_functions));
    for (Diagnostic& problem : found.problems) {
      problem.severity = Severity::warning;
      needs.problems.add(std::move(problem));
    }
  }

  /// A computed index is evaluated; the address around it is not.
  void add_keys(const std::vector<hcl::AccessStep>& steps, const LocalNames& names, Needs& needs) {
    for (const hcl::AccessStep& step : steps) add(step.key, names, needs);
  }

  /// It is read as an address, since in JSON it is a string that refers to nothing.
  void add_trigger(const hcl::Expression& trigger, const LocalNames& names, Needs& needs) {
    const std::vector<hcl::AccessStep> steps = *hcl::as_access(trigger);
    hcl::Traversal& start = facts_.triggers.emplace_back();
    for (const hcl::AccessStep& step : steps) {
      if (step.key) break;
      start.steps.push_back(step.step);
    }
    Needs found;
    add(start, names, found);
    add_keys(steps, names, found);
    take_leniently(std::move(found), needs);
  }

  void add_depends_on(const config::Traversals& traversals, Declaration& declaration) {
    for (const hcl::Traversal* traversal : traversals) {
      const Link* link = add(*traversal, {}, declaration.needs);
      if (!link) continue;
      declaration.depends_on.push_back(link);
      const address::Reference& reference = link->reference;
      const std::size_t whole =
          reference.steps + (reference.key.is_none() ? 0 : 1) + (reference.output.empty() ? 0 : 1);
      if (traversal->steps.size() <= whole) continue;
      declaration.needs.problems.error("depends-on-attribute"_code, "Invalid depends_on reference")
          .at(traversal->range())
          .because("depends_on takes whole objects, not their attributes.")
          .fix(fmt::format("Write {}.", reference.range.text()));
    }
  }

  void link_provisioning(const Provisioning& provisioning, const LocalNames& names, Needs& needs) {
    // The resource's own block gives it dependencies even where no provisioner uses it.
    if (provisioning.connection) add(provisioning.connection->decoder.uses(), names, needs);
    for (const ProvisionerFacts& provisioner : provisioning.provisioners) {
      if (provisioner.body) add(provisioner.body->decoder.uses(), names, needs);
      if (provisioner.connection) add(provisioner.connection->decoder.uses(), names, needs);
    }
  }

  static void refuse_self_references(Declaration& declaration) {
    for (const Link* link : declaration.needs.links) {
      if (link->target != &declaration) continue;
      declaration.needs.problems
          .error("self-reference"_code,
                 declaration.local ? "Self-referencing local value" : "Self-referential block")
          .at(link->reference.range)
          .because(fmt::format("{} cannot be computed from itself.", declaration.name))
          .fix("Put the shared value in a local of its own, and refer to that.");
    }
  }

  void link_resource(Declaration& declaration) {
    const config::Resource& resource = *declaration.resource;
    Needs& needs = declaration.needs;
    LocalNames names = names_in(resource.repetition);
    add(resource.repetition, needs);
    add(resource.provider_reference.key, names, needs);
    if (declaration.schema) add(declaration.body.decoder.uses(), names, needs);
    add(resource.preconditions, names, needs);
    refuse_self_references(declaration);
    add_depends_on(resource.depends_on, declaration);
    for (const hcl::Expression* trigger : resource.replace_triggered_by) {
      add_trigger(*trigger, names, needs);
    }
    names.self = &declaration;
    names.check = resource.check;
    add(resource.postconditions, names, needs);
    link_provisioning(declaration.provisioning, names, needs);
  }

  void link_call(Declaration& declaration) {
    const config::ModuleCall& call = *declaration.call;
    const LocalNames names = names_in(call.repetition);
    add(call.repetition, declaration.needs);
    add_depends_on(call.depends_on, declaration);
    for (const config::PassedProvider& passed : call.providers) {
      add(passed.in_parent.key, names, declaration.needs);
    }
    Diagnostics reported_later;  // When the arguments are matched against the variables.
    for (const hcl::Attribute& attribute : call.body->attributes(reported_later)) {
      Argument& argument = declaration.arguments[attribute.name];
      argument.expression = attribute.expression;
      add(attribute.expression, names, argument.needs);
    }
  }

  void link_import(const config::Import& import, Needs& needs) {
    const LocalNames names{.each = import.for_each != nullptr};
    add(import.for_each, {}, needs);
    add(import.id, names, needs);
    if (const auto steps = hcl::as_access(*import.to)) add_keys(*steps, names, needs);
  }

  void link(Declaration& declaration) {
    Needs& needs = declaration.needs;
    switch (declaration.kind) {
      case NodeKind::variable: add(declaration.variable->validations, {}, needs); break;
      case NodeKind::local:
        add(declaration.local->expression, {}, needs);
        refuse_self_references(declaration);
        break;
      case NodeKind::output:
        add(declaration.output->expression, {}, needs);
        add(declaration.output->preconditions, {}, needs);
        add_depends_on(declaration.output->depends_on, declaration);
        break;
      case NodeKind::resource: link_resource(declaration); break;
      case NodeKind::call: link_call(declaration); break;
      case NodeKind::call_done: break;
      case NodeKind::provider:
        add(declaration.provider->for_each, {}, needs);
        if (!declaration.schema) break;
        add(declaration.body.decoder.uses(), {.each = declaration.provider->for_each != nullptr},
            needs);
        break;
      case NodeKind::check:
        add(declaration.check->assertions, {.check = declaration.check->name}, needs);
        break;
      case NodeKind::import: link_import(*declaration.import, needs); break;
    }
  }

  const config::Config& config_;
  const config::Module& module_;
  SchemaSource& schemas_;
  ModuleFacts& facts_;
};

}  // namespace

std::size_t Declaration::condition_count() const {
  if (variable) return variable->validations.size();
  if (output) return output->preconditions.size();
  if (resource) return resource->preconditions.size() + resource->postconditions.size();
  return check ? check->assertions.size() : 0;
}

const provider::ProviderSchema* SchemaSource::get(const address::Provider& provider) {
  const auto [entry, is_new] = loaded.try_emplace(provider);
  if (is_new) entry->second = providers.schema(provider, diagnostics);
  return entry->second.get();
}

const Declaration* ModuleFacts::find(std::string_view name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

void analyse_module(const config::Config& config, const std::deque<config::Resource>& generated,
                    SchemaSource& schemas, ModuleFacts& facts) {
  ModuleAnalysis(config, schemas, facts).run(generated);
}

Declaration implied_provider(const address::Provider& provider, SchemaSource& schemas) {
  Declaration declaration{.kind = NodeKind::provider, .name = "provider." + provider.type};
  if (const provider::ProviderSchema* schema = schemas.get(provider)) {
    declaration.schema = schema->settings();
    declaration.body = bind_body(*hcl::empty_body(), declaration.schema.block);
    if (declaration.body.problems.has_errors()) schemas.doubted.insert(provider);
  }
  return declaration;
}

}  // namespace loam::engine
