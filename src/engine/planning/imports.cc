#include "engine/planning/imports.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "engine/instance/instances.h"
#include "engine/planning/computed_keys.h"
#include "value/convert.h"

namespace loam::engine {
namespace {

Diagnostic& missing_import_target(const std::string& address, Diagnostics& diagnostics) {
  return diagnostics
      .error("import-target-missing"_code, "Configuration for import target does not exist")
      .because(fmt::format("The configuration has no {} to import into.", address));
}

/// Why a value cannot be part of an import; empty if it can.
std::string_view unfit_for_import(const Value& value) {
  if (value.is_null()) return "is null";
  if (!value.is_known()) return "is known only after apply";
  if (value.is_sensitive()) return "is sensitive, and the plan would show it";
  return value.marks() == Marks::none ? "" : "is ephemeral, and the plan would keep it";
}

std::optional<std::string> evaluate_import_id(const config::Import& import, const hcl::Scope& scope,
                                              Diagnostics& diagnostics) {
  const ValueResult id = convert(hcl::evaluate(*import.id, scope, diagnostics), Type::string());
  if (diagnostics.has_errors()) return std::nullopt;
  const std::string_view fault = id ? unfit_for_import(*id) : "is not a string";
  if (fault.empty()) return std::string(id->as_string());
  diagnostics.error("invalid-import-id"_code, "Invalid import id argument")
      .at(hcl::range_of(*import.id))
      .because(fmt::format("The id {}.", fault))
      .fix("Give the id as a plain string that is known while planning.");
  return std::nullopt;
}

std::optional<Value> evaluate_import_key(const hcl::Expression& expression, const hcl::Scope& scope,
                                         Diagnostics& diagnostics) {
  Value key = hcl::evaluate(expression, scope, diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  std::string_view fault = unfit_for_import(key);
  if (fault.empty() && !address::InstanceKey::from_value(key)) fault = "is no string or index";
  if (fault.empty()) return key;
  diagnostics.error("invalid-import-key"_code, "Import block 'to' address contains an invalid key")
      .at(hcl::range_of(expression))
      .because(fmt::format("The key {}.", fault))
      .fix("Use a string or a whole number that is known while planning.");
  return std::nullopt;
}

std::optional<address::Instance> evaluate_import_target(const config::Import& import,
                                                        const hcl::Scope& scope,
                                                        Diagnostics& diagnostics) {
  const auto traversal = with_computed_keys(*import.to, [&](const hcl::Expression& key) {
    return evaluate_import_key(key, scope, diagnostics);
  });
  const auto target = traversal ? address::read_target(*traversal, diagnostics) : std::nullopt;
  if (!target) return std::nullopt;
  return address::Instance{target->module, *target->resource, target->key};
}

}  // namespace

void validate_import(Run& run, const Node& node, Diagnostics& diagnostics) {
  const config::Import& import = *node.declaration->import;
  if (run.program.find_resource(import.resource)) return;
  const bool can_generate = import.resource.module.is_root() && !import.for_each;
  missing_import_target(import.resource.text(), diagnostics)
      .at(import.range)
      .fix(can_generate ? "Write its resource block, or have one written with "
                          "`loam plan -generate-config-out=generated.tf`."
                        : "Write its resource block; none can be generated for a module or for "
                          "an import with for_each.");
}

void Imports::evaluate(Run& run, const Node& node, Diagnostics& diagnostics) {
  const config::Import& import = *node.declaration->import;
  Expansion expansion{.instances = {Iteration{}}};
  if (import.for_each) {
    expansion = expand_import(*import.for_each, ModuleScope(run, run.root()), Unknowns::refused,
                              diagnostics);
  }
  for (const Iteration& iteration : expansion.instances) {
    const ModuleScope scope(run, run.root(), &iteration);
    const auto id = evaluate_import_id(import, scope, diagnostics);
    const auto address = id ? evaluate_import_target(import, scope, diagnostics) : std::nullopt;
    if (!address) return;
    if (id->empty()) {
      diagnostics.warning("invalid-import-id"_code, "Import id is empty")
          .at(hcl::range_of(*import.id))
          .because(fmt::format("Nothing is imported into {}.", address->text()))
          .fix("Give the id. To import only sometimes, use for_each.");
      continue;
    }
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = requests_.try_emplace(*address, Request{*id, import.range});
    if (is_new) continue;
    const Range other = entry->second.range;
    const bool is_later = import.range.file != other.file || import.range.begin > other.begin;
    diagnostics
        .error("import-repeated"_code,
               fmt::format("Duplicate import configuration for \"{}\"", address->text()))
        .at(is_later ? import.range : other)
        .because(fmt::format("The block at {} imports into it too.",
                             (is_later ? other : import.range).place()))
        .fix("Keep one import for each address.");
  }
}

std::optional<std::string> Imports::id_for(const address::Instance& address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = requests_.find(address);
  return found == requests_.end() ? std::nullopt : std::optional(found->second.id);
}

void Imports::check_all_used(Run& run, const std::vector<bool>& planned,
                             Diagnostics& diagnostics) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, request] : requests_) {
    const Node& node = *run.program.find_resource(address.config());
    if (!planned[node.id] || find_slot(run, node, address)) continue;
    if (run.options.is_absent && run.options.is_absent(node, address)) continue;
    missing_import_target(address.text(), diagnostics)
        .at(request.range)
        .fix("Use a key that the resource's count or for_each gives, and likewise for modules.");
  }
}

}  // namespace loam::engine
