// `module` blocks.

#include <algorithm>

#include "config/reading.h"

namespace loam::config {
namespace {

void read_passed_providers(const Expression& expression, ModuleCall& call, Reading& reading) {
  const auto items = hcl::as_map(expression);
  if (!items) {
    reading.diagnostics.error("static-map-required"_code, "Invalid expression")
        .at(hcl::range_of(expression))
        .because("This argument is read before anything is evaluated, so it cannot be computed.")
        .fix("Write out a map, such as { aws = aws.west }.");
    return;
  }
  std::vector<PassedProvider> passed;
  for (const hcl::Pair& item : *items) {
    auto in_child = read_provider_reference(*item.key, reading);
    auto in_parent = read_provider_reference(*item.value, reading);
    if (!in_child || !in_parent) continue;
    const auto earlier = std::ranges::find(
        passed, in_child->text(), [](const PassedProvider& each) { return each.in_child.text(); });
    if (earlier == passed.end()) {
      passed.push_back({*std::move(in_child), *std::move(in_parent)});
    } else {
      report_duplicate("Duplicate provider address", in_child->range.through(in_parent->range),
                       earlier->in_child.range, reading.diagnostics);
    }
  }
  if (!passed.empty()) call.providers = std::move(passed);
}

}  // namespace

void read_call(const hcl::Block& block, Reading& reading) {
  static const hcl::BodyRules lifecycle_rules{{{"enabled"}}};
  const hcl::BodyRules rules{{{"source", !reading.overriding},
                              {"version"},
                              {"count"},
                              {"for_each"},
                              {"depends_on"},
                              {"providers"}},
                             {{"_"}, {"lifecycle"}, {"locals"}, {"provider", {"type"}}}};
  Diagnostics& diagnostics = reading.diagnostics;
  const hcl::Content content = block.body->partial_content(rules, diagnostics);
  check_name(block.labels[0], block.label_ranges[0], "Invalid module instance name", diagnostics);
  ModuleCall spare;
  ModuleCall& call = declare(reading.module.calls, block.labels[0], spare, block.header,
                             {"Duplicate module call", "Missing module call to override"}, reading);
  call.name = block.labels[0];
  read_expression(content.find("source"), call.source);
  read_expression(content.find("version"), call.version);
  read_depends_on(content, call.depends_on, reading);
  if (const auto* providers = content.find("providers")) {
    read_passed_providers(*providers->expression, call, reading);
  }
  Range lifecycle;
  for (const hcl::Block& inner : content.blocks) {
    if (inner.type == "locals" || inner.type == "provider") {
      report_reserved_block(inner, "module", diagnostics);
    } else if (inner.type == "lifecycle" &&
               is_first(inner, lifecycle, "Duplicate lifecycle block", diagnostics)) {
      read_expression(inner.body->content(lifecycle_rules, diagnostics).find("enabled"),
                      call.repetition.enabled);
    }
  }
  read_repetition(content, call.repetition, reading);
  read_own_body(content, call.body, diagnostics);
}

}  // namespace loam::config
