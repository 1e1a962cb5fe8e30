// `resource`, `data`, `ephemeral` and `check` blocks.

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "config/reading.h"

namespace loam::config {
namespace {

/// What differs between the three kinds of resource block.
struct ResourceKind {
  address::Mode mode;
  std::string_view noun;
  std::string_view invalid_type;
  std::string_view invalid_name;
  std::string_view without_base;
};

const ResourceKind& resource_kind(std::string_view block_type) {
  static constexpr ResourceKind managed{address::Mode::managed, "resource",
                                        "Invalid resource type name", "Invalid resource name",
                                        "Missing resource to override"};
  static constexpr ResourceKind data{address::Mode::data, "data", "Invalid data source name",
                                     "Invalid data resource name",
                                     "Missing data resource to override"};
  static constexpr ResourceKind ephemeral{
      address::Mode::ephemeral, "ephemeral resource", "Invalid ephemeral resource type name",
      "Invalid ephemeral resource name", "Missing ephemeral resource to override"};
  if (block_type == "resource") return managed;
  return block_type == "data" ? data : ephemeral;
}

hcl::Content resource_content(const hcl::Block& block, Diagnostics& diagnostics) {
  static const hcl::BodyRules data_rules{{{"count"}, {"for_each"}, {"provider"}, {"depends_on"}},
                                         {{"lifecycle"}, {"locals"}, {"_"}}};
  static const hcl::BodyRules other_rules{
      data_rules.attributes,
      {{"lifecycle"}, {"locals"}, {"_"}, {"connection"}, {"provisioner", {"type"}}}};
  return block.body->partial_content(block.type == "data" ? data_rules : other_rules, diagnostics);
}

void read_resource_blocks(const hcl::Content& content, std::string_view block_type,
                          Resource& resource, Reading& reading) {
  Diagnostics& diagnostics = reading.diagnostics;
  Range lifecycle;
  Range connection;
  std::vector<Provisioner> provisioners;
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "_") continue;
    if (inner.type == "lifecycle") {
      if (is_first(inner, lifecycle, "Duplicate lifecycle block", diagnostics)) {
        read_resource_lifecycle(inner, resource, reading);
      }
    } else if (inner.type == "locals") {
      report_reserved_block(inner, block_type, diagnostics);
    } else if (resource.address.mode == address::Mode::ephemeral) {
      diagnostics
          .error("ephemeral-provisioner"_code, "Invalid configuration block for ephemeral resource")
          .at(inner.header)
          .because("An ephemeral resource is never created or destroyed, so nothing provisions it.")
          .fix(fmt::format("Remove the {} block.", inner.type));
    } else if (inner.type == "provisioner") {
      provisioners.push_back(read_provisioner(inner, reading));
    } else if (is_first(inner, connection, "Duplicate connection block", diagnostics)) {
      resource.connection = inner.body;
    }
  }
  if (connection && std::ranges::any_of(provisioners, &Provisioner::on_destroy)) {
    check_destroy_references(*resource.connection, diagnostics);
  }
  if (!provisioners.empty()) resource.provisioners = std::move(provisioners);
}

/// Null if the block is out of place.
Resource* declare_resource(const hcl::Block& block, const hcl::Content& content, Reading& reading) {
  const ResourceKind& kind = resource_kind(block.type);
  check_name(block.labels[0], block.label_ranges[0], kind.invalid_type, reading.diagnostics);
  check_name(block.labels[1], block.label_ranges[1], kind.invalid_name, reading.diagnostics);
  const address::Resource address{kind.mode, block.labels[0], block.labels[1]};
  const std::string duplicate =
      fmt::format("Duplicate {} \"{}\" configuration", kind.noun, address.type);
  Resource spare;
  Resource& resource = declare(reading.module.resources, address, spare, block.header,
                               {duplicate, kind.without_base}, reading);
  if (!resource.type_range) {
    resource.address = address;
    resource.type_range = block.label_ranges[0];
    resource.provider_reference.name = address.implied_provider();
  }
  if (const auto* provider = content.find("provider")) {
    if (auto reference = read_provider_reference(*provider->expression, reading)) {
      resource.provider_reference = *std::move(reference);
    }
  }
  read_depends_on(content, resource.depends_on, reading);
  read_resource_blocks(content, block.type, resource, reading);
  read_repetition(content, resource.repetition, reading);
  read_own_body(content, resource.body, reading.diagnostics);
  return &resource == &spare ? nullptr : &resource;
}

void read_check_data(const hcl::Block& block, Check& check, Reading& reading) {
  Diagnostics& diagnostics = reading.diagnostics;
  hcl::Content content = resource_content(block, diagnostics);
  const auto refuse = [&](std::string summary, const Range& range) {
    diagnostics.error("repeated-check-data"_code, std::move(summary))
        .at(range)
        .because("The data source of a check has one instance and no lifecycle of its own.")
        .fix("Remove this, or move the data block out of the check.");
    return true;
  };
  const std::size_t errors = diagnostics.error_count();
  std::erase_if(content.attributes, [&](const hcl::Attribute& attribute) {
    return (attribute.name == "count" || attribute.name == "for_each") &&
           refuse(fmt::format("Invalid {} attribute", quote(attribute.name)), attribute.name_range);
  });
  std::erase_if(content.blocks, [&](const hcl::Block& inner) {
    return inner.type == "lifecycle" && refuse("Invalid lifecycle block", inner.header);
  });
  if (diagnostics.error_count() != errors) return;
  if (check.data_source) {
    diagnostics.error("second-check-data"_code, "Multiple data resource blocks")
        .at(block.header)
        .because(fmt::format("This check already has {}.", check.data_source->text()))
        .fix("Move this data block out of the check, or into a check of its own.");
  } else if (Resource* resource = declare_resource(block, content, reading)) {
    resource->check = check.name;
    check.data_source = resource->address;
  }
}

}  // namespace

void read_resource(const hcl::Block& block, Reading& reading) {
  declare_resource(block, resource_content(block, reading.diagnostics), reading);
}

void read_check(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{}, {{"data", {"type", "name"}}, {"assert"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->content(rules, diagnostics);
  const std::string& name = block.labels[0];
  check_name(name, block.label_ranges[0], "Invalid check block name", diagnostics);
  const std::string duplicate = fmt::format("Duplicate check {} configuration", quote(name));
  Check spare;
  Check& check = declare(reading.module.checks, name, spare, block.header, {duplicate}, reading);
  check.name = name;
  bool asserts = false;
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "data") {
      read_check_data(inner, check, reading);
      continue;
    }
    const std::size_t errors = diagnostics.error_count();
    read_condition(inner, check.assertions, reading);
    asserts = asserts || diagnostics.error_count() == errors;
  }
  if (asserts) return;
  diagnostics.error("check-without-assertion"_code, "Zero assert blocks")
      .at(block.header)
      .because("This check has no valid assert block, so it checks nothing.")
      .fix("Add an assert block with a condition and an error_message.");
}

}  // namespace loam::config
