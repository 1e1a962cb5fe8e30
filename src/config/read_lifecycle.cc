// The `lifecycle` block of a resource.

#include <fmt/core.h>

#include "address/reference.h"
#include "config/reading.h"

namespace loam::config {
namespace {

void read_ignore_changes(const Expression& expression, Resource& resource, Reading& reading) {
  if (hcl::as_keyword(expression) == "all") {
    resource.ignore_all_changes = true;
    return;
  }
  const auto refuse_star = [&](std::string summary, const Range& range) {
    reading.diagnostics.error("ignore-changes-star"_code, std::move(summary))
        .at(range)
        .because("\"*\" has not stood for all attributes since Terraform 0.12.")
        .fix("Write ignore_changes = all, or list the attributes.");
  };
  Traversals paths;
  Range star;
  for (const Expression* item : read_list(expression, reading.diagnostics)) {
    if (hcl::as_quoted(*item) == "*") {
      star = hcl::range_of(*item);
      refuse_star("Invalid ignore_changes wildcard", star);
    } else if (const hcl::Traversal* path = read_maybe_quoted(*item, reading)) {
      paths.push_back(path);
    }
  }
  if (paths.empty()) return;
  if (star) refuse_star("Invalid ignore_changes ruleset", star);
  resource.ignore_changes = std::move(paths);
}

void refuse_trigger(std::string summary, const Range& range, Diagnostics& diagnostics) {
  diagnostics.error("invalid-trigger"_code, std::move(summary))
      .at(range)
      .because(
          "Each item of replace_triggered_by names one resource, instance or attribute, and "
          "may use only count.index or each.key in its indexes.")
      .fix("To react to another value, make it the input of a terraform_data and name that.");
}

/// Whether the reference names a resource; otherwise it must be one that an index may use.
bool check_trigger_reference(const hcl::Traversal& use, const Range& item,
                             Diagnostics& diagnostics) {
  using Kind = address::Reference::Kind;
  const auto reference = address::read_reference(use, diagnostics);
  if (!reference) return false;
  if (reference->kind == Kind::resource) return true;
  const bool is_count = reference->kind == Kind::count;
  if (!is_count && reference->kind != Kind::each) {
    refuse_trigger("Invalid reference in replace_triggered_by expression", item, diagnostics);
  } else if (reference->name != (is_count ? "index" : "key")) {
    refuse_trigger(
        fmt::format("Invalid {} reference in replace_triggered_by expression", use.root()), item,
        diagnostics);
  }
  return false;
}

void read_triggers(const Expression& expression, Resource& resource, Diagnostics& diagnostics) {
  for (const Expression* item : read_list(expression, diagnostics)) {
    const auto access = hcl::as_access(*item);
    hcl::Uses uses;
    hcl::Traversal start;  // In JSON the item is a string, in which `collect_uses` sees nothing.
    if (access) {
      for (const hcl::AccessStep& step : *access) {
        if (step.key != nullptr) hcl::collect_uses(*step.key, uses);
      }
      for (std::size_t i = 0; i < access->size() && (*access)[i].key == nullptr; ++i) {
        start.steps.push_back((*access)[i].step);
      }
      uses.traversals.push_back(&start);
    } else {
      hcl::collect_uses(*item, uses);
    }
    const Range range = hcl::range_of(*item);
    std::size_t resources = 0;
    for (const hcl::Traversal* use : uses.traversals) {
      if (check_trigger_reference(*use, range, diagnostics)) ++resources;
    }
    if (access && resources == 1) {
      resource.replace_triggered_by.push_back(item);
    } else {
      refuse_trigger("Invalid replace_triggered_by expression", range, diagnostics);
    }
  }
}

void read_resource_condition(const hcl::Block& block, Resource& resource, Reading& reading) {
  const bool before = block.type == "precondition";
  std::vector<Condition>& conditions = before ? resource.preconditions : resource.postconditions;
  const std::size_t count = conditions.size();
  read_condition(block, conditions, reading);
  if (conditions.size() == count) return;
  for (const Expression* part : {conditions.back().condition, conditions.back().error_message}) {
    hcl::Uses uses;
    hcl::collect_uses(*part, uses);
    for (const hcl::Traversal* use : uses.traversals) {
      Diagnostics left_to_the_engine;
      const auto reference = address::read_reference(*use, left_to_the_engine);
      if (!reference || reference->resource != resource.address) continue;
      reading.diagnostics.error("condition-names-itself"_code, "Invalid reference in " + block.type)
          .at(hcl::range_of(*part))
          .because(fmt::format("{} cannot refer to itself by name.", resource.address.text()))
          .fix(before ? "Use a postcondition, where self is the resource." : "Use self.");
      break;
    }
  }
}

void refuse_managed_only(const hcl::Attribute& attribute, const hcl::Block& block,
                         address::Mode mode, Diagnostics& diagnostics) {
  const bool data = mode == address::Mode::data;
  diagnostics
      .error("managed-only-lifecycle"_code,
             data ? "Invalid data resource lifecycle argument"
                  : "Invalid lifecycle configuration for ephemeral resource")
      .at(data ? attribute.name_range : block.header)
      .because(fmt::format("{} has a meaning only in a resource block.", attribute.name))
      .fix("Remove it.");
}

}  // namespace

void read_resource_lifecycle(const hcl::Block& block, Resource& resource, Reading& reading) {
  static const hcl::BodyRules rules{{{"create_before_destroy"},
                                     {"prevent_destroy"},
                                     {"ignore_changes"},
                                     {"replace_triggered_by"},
                                     {"enabled"}},
                                    {{"precondition"}, {"postcondition"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  for (const hcl::Attribute& attribute : content.attributes) {
    if (attribute.name == "enabled") {
      resource.repetition.enabled = attribute.expression;
    } else if (resource.address.mode != address::Mode::managed) {
      refuse_managed_only(attribute, block, resource.address.mode, diagnostics);
    } else if (attribute.name == "create_before_destroy") {
      read_constant(&attribute, resource.create_before_destroy.emplace(), diagnostics);
    } else if (attribute.name == "prevent_destroy") {
      read_constant(&attribute, resource.prevent_destroy, diagnostics);
    } else if (attribute.name == "ignore_changes") {
      read_ignore_changes(*attribute.expression, resource, reading);
    } else if (!reading.overriding) {
      read_triggers(*attribute.expression, resource, diagnostics);
    } else {
      diagnostics.warning("override-ignored"_code, "Override has no effect")
          .at(attribute.name_range)
          .because("As in OpenTofu, an override file does not change replace_triggered_by.")
          .fix("Set it in the original declaration.");
    }
  }
  for (const hcl::Block& inner : content.blocks) read_resource_condition(inner, resource, reading);
}

}  // namespace loam::config
