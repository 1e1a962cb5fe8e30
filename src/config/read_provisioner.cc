#include <fmt/core.h>

#include "base/strings.h"
#include "config/reading.h"

namespace loam::config {
namespace {

/// Whether the argument is the keyword `other`, and not `usual` or absent.
bool read_either_keyword(const hcl::Attribute* attribute, std::string_view usual,
                         std::string_view other, Diagnostics& diagnostics) {
  if (attribute == nullptr) return false;
  const Range range = hcl::range_of(*attribute->expression);
  std::string keyword(hcl::as_keyword(*attribute->expression));
  if (auto quoted = hcl::as_quoted(*attribute->expression)) {
    keyword = *std::move(quoted);
    diagnostics.warning("quoted-keyword"_code, "Quoted keywords are deprecated")
        .at(range)
        .because("The quotes were needed only up to Terraform 0.11.")
        .fix("Remove them.");
  }
  if (keyword != usual && keyword != other) {
    diagnostics
        .error("invalid-keyword"_code, fmt::format("Invalid {} keyword", quote(attribute->name)))
        .at(range)
        .because(fmt::format("{} takes one of two keywords.", attribute->name))
        .fix(fmt::format("Write {} or {}.", usual, other));
  }
  return keyword == other;
}

bool survives_until_destroy(const hcl::Traversal& use) {
  const std::string_view root = use.root();
  const std::string_view name = use.steps.size() > 1 ? use.steps[1].name() : "";
  return root == "self" || root == "path" || root == "terraform" || root == "tofu" ||
         (root == "count" && name == "index") || (root == "each" && name == "key");
}

}  // namespace

void check_destroy_references(const hcl::Body& body, Diagnostics& diagnostics) {
  hcl::Uses uses;
  body.collect_uses(uses);
  for (const hcl::Traversal* use : uses.traversals) {
    if (survives_until_destroy(*use)) continue;
    diagnostics
        .error("destroy-provisioner-reference"_code, "Invalid reference from destroy provisioner")
        .at(use->range())
        .because(
            "When a resource is destroyed, other objects may be gone. Its provisioners and "
            "connections can rely only on self, count.index and each.key.")
        .fix("Store the value in an argument of the resource, and read it through self.");
  }
}

Provisioner read_provisioner(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules rules{{{"when"}, {"on_failure"}},
                                    {{"_"}, {"connection"}, {"lifecycle"}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->partial_content(rules, diagnostics);
  Provisioner provisioner{.type = block.labels[0], .range = block.header};
  for (const std::string_view removed : {"chef", "habitat", "puppet", "salt-masterless"}) {
    if (provisioner.type != removed) continue;
    diagnostics
        .error("removed-provisioner"_code,
               fmt::format("The {} provisioner has been removed", quote(removed)))
        .at(block.label_ranges[0])
        .because("No engine has had it since Terraform 0.15.")
        .fix("Run the tool through remote-exec or local-exec.");
  }
  provisioner.on_destroy =
      read_either_keyword(content.find("when"), "create", "destroy", diagnostics);
  provisioner.continue_on_failure =
      read_either_keyword(content.find("on_failure"), "fail", "continue", diagnostics);
  read_own_body(content, provisioner.body, diagnostics);
  Range connection;
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "lifecycle") {
      report_reserved_block(inner, "provisioner", diagnostics);
    } else if (inner.type == "connection" &&
               is_first(inner, connection, "Duplicate connection block", diagnostics)) {
      provisioner.connection = inner.body;
    }
  }
  if (provisioner.on_destroy) {
    check_destroy_references(*provisioner.body, diagnostics);
    if (provisioner.connection) check_destroy_references(*provisioner.connection, diagnostics);
  }
  return provisioner;
}

}  // namespace loam::config
