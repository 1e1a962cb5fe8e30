// The `terraform` block.

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "base/version.h"
#include "config/reading.h"

namespace loam::config {
namespace {

void check_language(const hcl::Attribute& attribute, Diagnostics& diagnostics) {
  const std::string_view edition = hcl::as_keyword(*attribute.expression);
  if (edition == "TF2021") return;
  diagnostics
      .error("language-edition"_code,
             edition.empty() ? "Invalid language edition" : "Unsupported language edition")
      .at(hcl::range_of(*attribute.expression))
      .because("The only edition of the language is TF2021, written without quotes.")
      .fix("Remove this argument.");
}

void read_provider_meta(const hcl::Block& block, Reading& reading) {
  const std::string& name = block.labels[0];
  if (!check_provider_name(name, block.header, reading.diagnostics)) return;
  for (const hcl::Attribute& attribute : block.body->attributes(reading.diagnostics)) {
    std::ignore = hcl::evaluate_constant(*attribute.expression, reading.diagnostics);
  }
  hcl::BodyPtr& body = reading.module.provider_meta[name];
  if (body && !reading.overriding) {
    report_duplicate("Duplicate provider_meta block", block.header, body->missing_item_range(),
                     reading.diagnostics);
  }
  body = block.body;
}

/// A `cloud` block is the backend of the type "cloud".
void read_backend(const hcl::Block& block, Settings& settings, Reading& reading) {
  const bool is_cloud = block.type == "cloud";
  const std::string type = is_cloud ? block.type : block.labels[0];
  if (type == "cloud" && !is_cloud) {
    reading.diagnostics.error("cloud-as-backend"_code, "Unsupported backend type")
        .at(block.header)
        .because("There is no backend named \"cloud\".")
        .fix("Write cloud { } in the terraform block instead.");
  } else if (settings.backend && is_cloud != (reading.module.backend->type == "cloud")) {
    reading.diagnostics
        .error("backend-and-cloud"_code, "Both a backend and a cloud configuration are present")
        .at(is_cloud ? settings.backend : block.header)
        .because(fmt::format("The cloud block at {} also says where the state is kept.",
                             (is_cloud ? block.header : settings.backend).place()))
        .fix("Remove one of the two.");
  } else if (is_first(
                 block, settings.backend,
                 is_cloud ? "Duplicate cloud configurations" : "Duplicate backend configuration",
                 reading.diagnostics)) {
    reading.module.backend = Backend{type, block.body, block.header};
  }
}

/// A constraint on the engine may have a fourth number, as in "1.6.0.0". Only 0 matches a release.
Value without_fourth_numbers(const Value& value) {
  if (!value.is(TypeKind::string) || !value.is_present()) return value;
  std::vector<std::string> terms;
  for (const std::string_view part : split(value.as_string(), ',')) {
    std::string_view term = trim(part);
    if (std::ranges::count(term, '.') == 3 && term.ends_with(".0")) {
      term.remove_suffix(2);
      if (term.starts_with("~>")) term.remove_prefix(2);  // It fixes the first three.
    }
    terms.emplace_back(term);
  }
  return Value::string(join(terms, ","));
}

}  // namespace

void read_settings(const hcl::Block& block, Settings& settings, Reading& reading) {
  static const hcl::BodyRules rules{{{"required_version"}, {"experiments"}, {"language"}},
                                    {{"backend", {"type"}},
                                     {"cloud"},
                                     {"required_providers"},
                                     {"provider_meta", {"provider"}},
                                     {"encryption"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  if (const auto* version = content.find("required_version")) {
    settings.required_versions.push_back(*version);
  }
  if (const auto* language = content.find("language")) check_language(*language, diagnostics);
  if (const auto* experiments = content.find("experiments")) {
    diagnostics.error("experiments"_code, "Module uses experimental features")
        .at(experiments->name_range)
        .because("Loam has no language experiments.")
        .fix("Remove the experiments argument.");
  }
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "backend" || inner.type == "cloud") {
      read_backend(inner, settings, reading);
    } else if (inner.type == "required_providers") {
      if (reading.overriding ||
          is_first(inner, settings.required_providers, "Duplicate required providers configuration",
                   diagnostics)) {
        read_required_providers(inner, reading);
      }
    } else if (inner.type == "provider_meta") {
      read_provider_meta(inner, reading);
    } else if (is_first(inner, settings.encryption, "Duplicate encryption configuration",
                        diagnostics)) {
      reading.module.encryption.push_back(inner.body);
    }
  }
}

void check_required_version(const hcl::Attribute& attribute, Diagnostics& diagnostics) {
  const Value value = hcl::evaluate_constant(*attribute.expression, diagnostics);
  const auto constraints =
      read_version_constraints(without_fourth_numbers(value), VersionConstraints::Dialect::engine,
                               hcl::range_of(*attribute.expression), diagnostics);
  if (!constraints) return;
  if (constraints->text().find('-') != std::string::npos) {
    diagnostics.error("prerelease-required"_code, "Invalid required_version constraint")
        .at(attribute.range)
        .because("This constraint cannot name a prerelease.")
        .fix("Remove the dash and what follows it.");
  } else if (!constraints->allows(*Version::parse(compatible_version))) {
    diagnostics.error("required-version"_code, "Unsupported OpenTofu Core version")
        .at(attribute.range)
        .because(fmt::format("Loam {} stands in for OpenTofu {}, which {} rules out.", loam_version,
                             compatible_version, quote(constraints->text())))
        .fix(
            "Widen the constraint if the module works with that release, or use another engine. "
            "For one written for Terraform 0.11 to 0.13, run \"loam migrate .\".");
  }
}

}  // namespace loam::config
