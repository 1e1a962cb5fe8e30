// `moved`, `removed` and `import` blocks.

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/reading.h"

namespace loam::config {
namespace {

std::optional<address::Target> read_endpoint(const hcl::Attribute* attribute,
                                             Diagnostics& diagnostics) {
  if (attribute == nullptr) return std::nullopt;
  const hcl::Traversal* traversal = read_traversal(*attribute->expression, diagnostics);
  return traversal == nullptr ? std::nullopt : address::read_target(*traversal, diagnostics);
}

bool has_mode(const address::Target& target, address::Mode mode) {
  return target.resource && target.resource->mode == mode;
}

/// The summary of what keeps an address from being removed, or an empty string.
std::string_view removal_obstacle(const address::Target& from) {
  const auto is_keyed = [](const address::ModuleStep& step) { return !step.key.is_none(); };
  if (std::ranges::any_of(from.module.steps, is_keyed)) {
    return "Module instance address with keys is not allowed";
  }
  if (!from.key.is_none()) return "Resource instance address with keys is not allowed";
  if (has_mode(from, address::Mode::data)) return "Data source address is not allowed";
  if (has_mode(from, address::Mode::ephemeral)) return "Ephemeral resource address is not allowed";
  return {};
}

void read_removal_provisioner(const hcl::Block& block, Removed& removed, Reading& reading) {
  Provisioner provisioner = read_provisioner(block, reading);
  if (provisioner.on_destroy) {
    removed.provisioners.push_back(std::move(provisioner));
    return;
  }
  reading.diagnostics
      .error("removed-create-provisioner"_code, "Invalid \"removed.provisioner\" block")
      .at(block.header)
      .because("What is being removed will not be created again.")
      .fix("Add when = destroy, or delete this provisioner.");
}

void check_removal(const Removed& removed, bool has_lifecycle, Diagnostics& diagnostics) {
  if (!has_lifecycle) {
    diagnostics
        .warning("removed-without-lifecycle"_code, "Missing lifecycle from the removed block")
        .at(removed.range)
        .because(
            "The objects will be forgotten and not destroyed, but Terraform would destroy them.")
        .fix("Say which you mean: lifecycle { destroy = false }.");
  }
  if (removed.provisioners.empty()) return;
  if (!removed.from.resource) {
    diagnostics.error("removed-module-provisioner"_code, "Invalid \"removed\" block")
        .at(removed.range)
        .because("Provisioners belong to resources, and this block names a module.")
        .fix("Give each resource that needs one a removed block of its own.");
  } else if (!removed.destroy) {
    diagnostics
        .warning("removed-provisioner-unused"_code,
                 "Removed block provisioners will not be executed")
        .at(removed.range)
        .because("The objects will be forgotten and not destroyed.")
        .fix("Set destroy = true in the lifecycle block, or delete the provisioners.");
  }
}

/// The address in an import's `to`, with a stand-in for each computed key.
struct ImportAddress {
  address::Target target;
  bool is_literal = true;
};

std::optional<ImportAddress> read_import_address(const Expression& to, Diagnostics& diagnostics) {
  const auto access = hcl::as_access(to);
  const auto refuse = [&](std::string summary, std::string cause) {
    diagnostics.error("invalid-import-address"_code, std::move(summary))
        .at(hcl::range_of(to))
        .because(std::move(cause))
        .fix("Name an instance of a resource, without quotes, such as aws_instance.web[each.key].");
    return std::nullopt;
  };
  if (!access) {
    return refuse("Invalid import address expression", "Only the keys in it can be computed.");
  }
  ImportAddress result;
  hcl::Traversal traversal;
  for (const hcl::AccessStep& step : *access) {
    traversal.steps.push_back(step.step);
    if (step.key == nullptr) continue;
    traversal.steps.back().step = PathStep::index(Value::integer(0));
    result.is_literal = false;
  }
  auto target = address::read_target(traversal, diagnostics);
  if (!target) return std::nullopt;
  if (!has_mode(*target, address::Mode::managed)) {
    return refuse("Invalid address", "Only what a resource block declares can be imported.");
  }
  result.target = *std::move(target);
  return result;
}

void refuse_import_provider(const Import& import, std::string cause, Diagnostics& diagnostics) {
  diagnostics.error("import-provider"_code, "Invalid import provider argument")
      .at(import.provider_reference.range)
      .because(std::move(cause))
      .fix("Remove this argument; an import uses the provider of its resource block.");
}

}  // namespace

void read_moved(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{{"from", true}, {"to", true}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  const auto read_end = [&](std::string_view name) -> std::optional<address::Target> {
    auto target = read_endpoint(content.find(name), diagnostics);
    if (target && !has_mode(*target, address::Mode::ephemeral)) return target;
    diagnostics.error("invalid-move-address"_code, "Invalid \"moved\" address")
        .at(block.header)
        .because(
            fmt::format("{} must name a module, or a resource that is not ephemeral.", quote(name)))
        .fix("Write an address without quotes, such as aws_instance.web or module.network.");
    return std::nullopt;
  };
  auto from = read_end("from");
  auto to = read_end("to");
  if (!from || !to) return;
  if (from->resource.has_value() != to->resource.has_value()) {
    diagnostics.error("mixed-move"_code, "Invalid \"moved\" addresses")
        .at(block.header)
        .because("One address names a resource and the other a module.")
        .fix("To move a resource into a module, write its whole address: module.NAME.TYPE.NAME.");
    return;
  }
  reading.module.moved.push_back({*std::move(from), *std::move(to), block.header});
}

void read_removed(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{{"from", true}}, {{"lifecycle"}, {"provisioner", {"type"}}}};
  static const hcl::BodyRules lifecycle_rules{{{"destroy"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  Removed removed{.range = block.header};
  Range lifecycle;
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "provisioner") {
      read_removal_provisioner(inner, removed, reading);
    } else if (is_first(inner, lifecycle, "Duplicate lifecycle block", diagnostics)) {
      read_constant(inner.body->content(lifecycle_rules, diagnostics).find("destroy"),
                    removed.destroy, diagnostics);
    }
  }
  auto from = read_endpoint(content.find("from"), diagnostics);
  if (!from) return;
  if (const std::string_view obstacle = removal_obstacle(*from); !obstacle.empty()) {
    diagnostics.error("invalid-removed-address"_code, std::string(obstacle))
        .at(hcl::range_of(*content.find("from")->expression))
        .because("A removed block stands for a whole resource or module block that was deleted.")
        .fix("Name that block without keys. Data and ephemeral blocks can simply be deleted.");
    return;
  }
  removed.from = *std::move(from);
  check_removal(removed, static_cast<bool>(lifecycle), diagnostics);
  reading.module.removed.push_back(std::move(removed));
}

void read_import(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{{"id", true}, {"to", true}, {"for_each"}, {"provider"}}};
  const hcl::Content content = block.body->content(rules, reading.diagnostics);
  Import import{.range = block.header};
  read_expression(content.find("to"), import.to);
  read_expression(content.find("id"), import.id);
  read_expression(content.find("for_each"), import.for_each);
  if (import.to == nullptr) return;
  const auto to = read_import_address(*import.to, reading.diagnostics);
  if (!to) return;
  import.resource = {to->target.module.path(), *to->target.resource};
  import.provider_reference.name = import.resource.resource.implied_provider();
  if (const auto* provider = content.find("provider")) {
    if (auto reference = read_provider_reference(*provider->expression, reading)) {
      import.provider_reference = *std::move(reference);
    }
  }
  if (import.id != nullptr) reading.module.imports.push_back(std::move(import));
}

void check_imports(const Module& module, Diagnostics& diagnostics) {
  std::map<address::Target, Range> seen;
  for (const Import& import : module.imports) {
    if (const auto to = read_import_address(*import.to, diagnostics); to && to->is_literal) {
      const auto [first, is_new] = seen.try_emplace(to->target, import.range);
      if (!is_new) {
        report_duplicate("Duplicate import configuration for " + quote(to->target.text()),
                         import.range, first->second, diagnostics);
      }
    }
    if (!import.provider_reference.range) continue;
    if (!import.resource.module.is_root()) {
      refuse_import_provider(import, "The resource is in another module.", diagnostics);
      continue;
    }
    const auto declared = module.resources.find(import.resource.resource);
    if (declared == module.resources.end()) continue;
    const ProviderReference& own = declared->second.provider_reference;
    if (!own.range || own.text() != import.provider_reference.text()) {
      refuse_import_provider(import, "The resource block does not name the same provider.",
                             diagnostics);
    }
  }
}

}  // namespace loam::config
