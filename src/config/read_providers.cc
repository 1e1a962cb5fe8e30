// `required_providers` and `provider` blocks.

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/providers.h"
#include "config/reading.h"
#include "value/convert.h"

namespace loam::config {
namespace {

void read_provider_version(const Value& value, const Range& range, std::string& target,
                           Diagnostics& diagnostics) {
  if (value.is_present() &&
      read_version_constraints(value, VersionConstraints::Dialect::provider, range, diagnostics)) {
    target = convert(value, Type::string())->as_string();
  }
}

/// Names the part of a source that is wrong.
std::string source_summary(const std::vector<std::string_view>& parts) {
  if (parts.size() > 3 || std::ranges::count(parts, std::string_view()) != 0) {
    return "Invalid provider source string";
  }
  if (!address::Provider::parse(parts.back())) return "Invalid provider type";
  if (!address::Provider::parse(fmt::format("{}/{}", parts[parts.size() - 2], parts.back()))) {
    return "Invalid provider namespace";
  }
  return "Invalid provider source hostname";
}

void read_provider_source(const Expression& expression, RequiredProvider& required,
                          Diagnostics& diagnostics) {
  const auto refuse = [&](std::string summary, std::string cause) {
    diagnostics.error("invalid-provider-source"_code, std::move(summary))
        .at(hcl::range_of(expression))
        .because(std::move(cause))
        .fix("Write \"NAMESPACE/TYPE\" or \"HOST/NAMESPACE/TYPE\", such as \"hashicorp/aws\".");
  };
  Diagnostics ignored;
  const Value value = hcl::evaluate_constant(expression, ignored);
  if (!value.is(TypeKind::string) || !value.is_present()) {
    refuse("Invalid source", "A provider's source must be a literal string.");
    return;
  }
  const auto parts = split(value.as_string(), '/');
  auto provider = address::Provider::parse(value.as_string());
  if (!provider) {
    refuse(source_summary(parts), provider.error().message);
    return;
  }
  required.provider = *std::move(provider);
  required.has_source = true;
  if (parts.size() < 3) required.provider.host.clear();
}

void read_configuration_aliases(const Expression& expression, RequiredProvider& required,
                                Diagnostics& diagnostics) {
  for (const Expression* item : read_list(expression, diagnostics)) {
    // To the parser `null.west` is an attribute of a constant, and so no traversal.
    const auto steps = hcl::as_access(*item);
    if (!steps) {
      std::ignore = read_traversal(*item, diagnostics);  // Reports it.
      continue;
    }
    const hcl::Step& last = steps->at(steps->size() > 1 ? 1 : 0).step;
    if (steps->front().step.name() == required.name && last.is_attribute()) {
      required.configuration_aliases.emplace_back(steps->size() == 1 ? "" : last.name());
      continue;
    }
    diagnostics.error("invalid-configuration-alias"_code, "Invalid configuration_aliases value")
        .at(hcl::range_of(expression))
        .because(
            fmt::format("{} is not a configuration of this provider.", hcl::range_of(*item).text()))
        .fix(fmt::format("Write {}.ALIAS.", required.name));
  }
}

void refuse_requirement(const Range& range, std::string summary, Diagnostics& diagnostics) {
  diagnostics.error("invalid-provider-requirement"_code, std::move(summary))
      .at(range)
      .because(
          "A requirement is an object that may have source, version and "
          "configuration_aliases.")
      .fix("Write it like this: aws = { source = \"hashicorp/aws\", version = \"~> 6.0\" }");
}

void read_requirement_item(const hcl::Pair& item, RequiredProvider& required,
                           Diagnostics& diagnostics) {
  const Value key = hcl::evaluate_constant(*item.key, diagnostics);
  const Range range = hcl::range_of(*item.value);
  if (!key.is_known()) return;
  if (!key.is(TypeKind::string)) {
    refuse_requirement(hcl::range_of(*item.key), "Invalid Attribute", diagnostics);
  } else if (key.as_string() == "source") {
    read_provider_source(*item.value, required, diagnostics);
  } else if (key.as_string() == "configuration_aliases") {
    read_configuration_aliases(*item.value, required, diagnostics);
  } else if (key.as_string() == "version") {
    Diagnostics ignored;
    const Value value = hcl::evaluate_constant(*item.value, ignored);
    const bool is_text = value.is(TypeKind::string) && value.is_present();
    read_provider_version(is_text ? value : Value::string(""), range, required.version,
                          diagnostics);
  } else {
    refuse_requirement(hcl::range_of(*item.key), "Invalid required_providers object", diagnostics);
  }
}

void read_provider_arguments(const hcl::Content& content, Provider& provider,
                             Diagnostics& diagnostics) {
  if (const auto* version = content.find("version")) {
    provider.version_range = hcl::range_of(*version->expression);
    diagnostics
        .warning("version-in-provider"_code,
                 "Version constraints inside provider configuration blocks are deprecated")
        .at(provider.version_range)
        .because("A version belongs to the provider, not to one of its configurations.")
        .fix("Move the constraint to the required_providers block.");
    read_provider_version(hcl::evaluate_constant(*version->expression, diagnostics),
                          provider.version_range, provider.version, diagnostics);
  }
  if (const auto* for_each = content.find("for_each")) {
    provider.for_each = for_each->expression;
    if (provider.alias.empty()) {
      diagnostics.error("for-each-without-alias"_code, "Alias required when using \"for_each\"")
          .at(hcl::range_of(*for_each->expression))
          .because("A provider's default configuration has exactly one instance.")
          .fix("Add an alias to this block.");
    }
  }
  for (const std::string_view name : {"count", "depends_on", "source"}) {
    const hcl::Attribute* reserved = content.find(name);
    if (reserved == nullptr) continue;
    diagnostics.error("reserved-argument"_code, "Reserved argument name in provider block")
        .at(reserved->name_range)
        .because(fmt::format("The language keeps the name {} for itself here.", quote(name)))
        .fix("Remove it. If the provider does define it, put it inside a block named _.");
  }
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type != "_") report_reserved_block(inner, "provider", diagnostics);
  }
  read_own_body(content, provider.body, diagnostics);
}

}  // namespace

void read_required_providers(const hcl::Block& block, Reading& reading) {
  Diagnostics& diagnostics = reading.diagnostics;
  for (const hcl::Attribute& attribute : block.body->attributes(diagnostics)) {
    const Range range = hcl::range_of(*attribute.expression);
    if (!check_provider_name(attribute.name, range, diagnostics)) continue;
    RequiredProvider required{
        .name = attribute.name, .provider = implied_provider(attribute.name, ""), .range = range};
    if (const auto items = hcl::as_map(*attribute.expression)) {
      for (const hcl::Pair& item : *items) read_requirement_item(item, required, diagnostics);
    } else {
      // Terraform 0.12 had just the version here.
      Diagnostics ignored;
      const Value value = hcl::evaluate_constant(*attribute.expression, ignored);
      if (value.type().is_primitive()) {
        read_provider_version(value, range, required.version, diagnostics);
      } else {
        refuse_requirement(range, "Invalid required_providers object", diagnostics);
      }
    }
    reading.module.required_providers[attribute.name] = std::move(required);
  }
}

void read_provider(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{
      {{"alias"}, {"version"}, {"for_each"}, {"count"}, {"depends_on"}, {"source"}},
      {{"_"}, {"lifecycle"}, {"locals"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  ProviderReference name{.name = block.labels[0]};
  if (!check_provider_name(name.name, block.header, diagnostics)) return;
  const hcl::Content content = block.body->partial_content(rules, diagnostics);
  if (read_constant(content.find("alias"), name.alias, diagnostics)) {
    check_name(name.alias, hcl::range_of(*content.find("alias")->expression),
               "Invalid provider configuration alias", diagnostics);
  }

  auto& providers = reading.module.providers;
  if (reading.overriding && name.alias.empty() && !providers.contains(name.name)) {
    providers[name.name].range = block.header;  // Every provider has an implied default block.
  }
  Provider spare;
  Provider& provider = declare(
      providers, name.text(), spare, block.header,
      {"Duplicate provider configuration", "Missing base provider configuration for override"},
      reading);
  provider.name = name.name;
  provider.alias = name.alias;
  const Expression* for_each = provider.for_each;
  read_provider_arguments(content, provider, diagnostics);
  if (!reading.overriding || provider.for_each == for_each) return;
  diagnostics.warning("override-ignored"_code, "Override has no effect")
      .at(content.find("for_each")->name_range)
      .because("As in OpenTofu, an override file does not change the for_each of a provider.")
      .fix("Set it in the original declaration.");
  provider.for_each = for_each;
}

}  // namespace loam::config
