#include "engine/analysis/linker.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "schema/traversal_check.h"

namespace loam::engine {
namespace {

using ReferenceKind = address::Reference::Kind;

std::string declared_name(const address::Reference& reference) {
  switch (reference.kind) {
    case ReferenceKind::variable: return "var." + reference.name;
    case ReferenceKind::local: return "local." + reference.name;
    case ReferenceKind::module: return "module." + reference.name;
    case ReferenceKind::resource: return reference.resource.text();
    default: return {};
  }
}

Diagnostic& undeclared_error(ReferenceKind kind, Diagnostics& diagnostics) {
  switch (kind) {
    case ReferenceKind::variable:
      return diagnostics.error("undeclared-variable"_code,
                               "Reference to undeclared input variable");
    case ReferenceKind::local:
      return diagnostics.error("undeclared-local"_code, "Reference to undeclared local value");
    case ReferenceKind::module:
      return diagnostics.error("undeclared-module"_code, "Reference to undeclared module");
    default:
      return diagnostics.error("undeclared-resource"_code, "Reference to undeclared resource");
  }
}

void report_undeclared(const ModuleFacts& facts, const address::Reference& reference,
                       const std::string& name, Diagnostics& diagnostics) {
  std::vector<std::string> candidates;
  for (const Declaration& declaration : facts.declarations) {
    const bool referable = declaration.variable || declaration.local || declaration.resource ||
                           declaration.kind == NodeKind::call;
    if (referable) candidates.push_back(declaration.name);
  }
  const std::string as_data = "data." + name;
  undeclared_error(reference.kind, diagnostics)
      .at(reference.range)
      .because(fmt::format("This module declares nothing called {}.", name))
      .fix(facts.find(as_data)
               ? fmt::format("Did you mean {}?", quote(as_data))
               : did_you_mean(name, candidates, "Declare it, or correct the name."));
}

bool check_choice(const address::Reference& reference, std::string_view root,
                  const std::vector<std::string>& choices, Diagnostics& diagnostics) {
  if (std::find(choices.begin(), choices.end(), reference.name) != choices.end()) return true;
  diagnostics.error("unknown-builtin-attribute"_code, fmt::format("Invalid \"{}\" attribute", root))
      .at(reference.range)
      .because(fmt::format("{} has no attribute {}.", root, quote(reference.name)))
      .fix(did_you_mean(reference.name, choices, "It has only: " + join(choices, ", ") + "."));
  return false;
}

bool check_count(const address::Reference& reference, bool allowed, Diagnostics& diagnostics) {
  if (!check_choice(reference, "count", {"index"}, diagnostics)) return false;
  if (!allowed) {
    diagnostics.error("count-out-of-place"_code, "Reference to \"count\" in non-counted context")
        .at(reference.range)
        .because("count.index exists only inside a module or resource block that sets count.")
        .fix("Set count on the block, or use each.key if it has for_each.");
  }
  return allowed;
}

bool check_each(const address::Reference& reference, bool allowed, Diagnostics& diagnostics) {
  if (!check_choice(reference, "each", {"key", "value"}, diagnostics)) return false;
  if (!allowed) {
    diagnostics
        .error("each-out-of-place"_code, reference.name == "value"
                                             ? "each.value cannot be used in this context"
                                             : "Reference to \"each\" in context without for_each")
        .at(reference.range)
        .because("each exists only inside a block that sets for_each.")
        .fix("Set for_each on the block, or use count.index if it has count.");
  }
  return allowed;
}

bool check_self(const address::Reference& reference, bool allowed, Diagnostics& diagnostics) {
  if (!allowed) {
    diagnostics.error("self-out-of-place"_code, "Invalid \"self\" reference")
        .at(reference.range)
        .because("self exists only in provisioner, connection and postcondition blocks.")
        .fix("Put the value in a local, and refer to that in both places.");
  }
  return allowed;
}

bool check_resource_use(const Link& link, const LocalNames& names, Diagnostics& diagnostics) {
  const config::Resource& resource = *link.target->resource;
  const address::Reference& reference = link.reference;
  const std::string& name = link.target->name;
  if (!resource.check.empty() && resource.check != names.check) {
    diagnostics.error("scoped-resource"_code, "Reference to scoped resource")
        .at(reference.range)
        .because(fmt::format("{} is private to check {}.", name, quote(resource.check)))
        .fix("Move the data block out of the check block.");
    return false;
  }
  const bool repeated = resource.repetition.count || resource.repetition.for_each;
  const auto& steps = link.traversal->steps;
  if (!repeated && !reference.key.is_none()) {
    diagnostics.error("unexpected-instance-key"_code, "Unexpected resource instance key")
        .at(reference.range)
        .because(fmt::format("{} has neither count nor for_each, so it is one object.", name))
        .fix(fmt::format("Remove {}.", reference.key.text()));
    return false;
  }
  if (repeated && steps.size() > reference.steps && steps[reference.steps].is_attribute()) {
    const bool counted = resource.repetition.count != nullptr;
    diagnostics.error("missing-instance-key"_code, "Missing resource instance key")
        .at(reference.range)
        .because(fmt::format("{} sets {}, so attributes belong to its instances.", name,
                             counted ? "count" : "for_each"))
        .fix(fmt::format("Choose one, as in {}[{}].{}", name, counted ? "0" : "each.key",
                         steps[reference.steps].name()));
    return false;
  }
  return true;
}

bool check_use(Link& link, const ModuleFacts& facts, const LocalNames& names,
               Diagnostics& diagnostics) {
  const address::Reference& reference = link.reference;
  switch (reference.kind) {
    case ReferenceKind::count: return check_count(reference, names.count, diagnostics);
    case ReferenceKind::each: return check_each(reference, names.each, diagnostics);
    case ReferenceKind::self:
      return check_self(reference, names.self || names.self_without_block, diagnostics);
    case ReferenceKind::path:
      return check_choice(reference, "path", {"cwd", "module", "root"}, diagnostics);
    case ReferenceKind::engine:
      return check_choice(reference, link.traversal->root(), {"applying", "workspace"},
                          diagnostics);
    default: break;
  }
  const std::string name = declared_name(reference);
  link.target = facts.find(name);
  if (!link.target || link.target->generated) {
    report_undeclared(facts, reference, name, diagnostics);
    return false;
  }
  return !link.target->resource || check_resource_use(link, names, diagnostics);
}

}  // namespace

std::optional<Link> link_reference(const ModuleFacts& facts, const hcl::Traversal& traversal,
                                   const LocalNames& names, Diagnostics& diagnostics) {
  auto reference = address::read_reference(traversal, diagnostics);
  if (!reference) return std::nullopt;
  Link link{std::move(*reference), &traversal};
  if (!check_use(link, facts, names, diagnostics)) return std::nullopt;
  return link;
}

bool check_attributes(const Link& link, const LocalNames& names, Diagnostics& diagnostics) {
  const bool is_self = link.reference.kind == ReferenceKind::self;
  const Declaration* target = is_self ? names.self : link.target;
  if (!target || !target->resource || !target->schema) return true;
  const config::Repetition& repetition = target->resource->repetition;
  const bool has_key = !is_self && (repetition.count || repetition.for_each);
  const std::size_t first = link.reference.steps + (has_key ? 1 : 0);
  const std::span<const hcl::Step> steps = link.traversal->steps;
  if (first >= steps.size()) return true;
  const std::size_t errors = diagnostics.error_count();
  schema::check_traversal(*target->schema.block, steps.subspan(first), diagnostics);
  return diagnostics.error_count() == errors;
}

}  // namespace loam::engine
