#include "hcl/body.h"

#include <fmt/core.h>

#include <algorithm>

#include "hcl/body_rules.h"
#include "hcl/native/native_body.h"

namespace loam::hcl {

const Attribute* Content::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

BodyPtr empty_body(const Range& range) { return make_native_body({}, range); }

bool allows_attribute(const BodyRules& rules, std::string_view name) {
  return std::ranges::find(rules.attributes, name, &AttributeRule::name) != rules.attributes.end();
}

const BlockRule* find_block_rule(const BodyRules& rules, std::string_view type) {
  const auto found = std::ranges::find(rules.blocks, type, &BlockRule::type);
  return found == rules.blocks.end() ? nullptr : &*found;
}

std::vector<std::string> unset_attributes(const BodyRules& rules, const Content& content) {
  std::vector<std::string> names;
  for (const AttributeRule& rule : rules.attributes) {
    if (content.find(rule.name) == nullptr) names.emplace_back(rule.name);
  }
  return names;
}

std::vector<std::string> block_types(const BodyRules& rules) {
  std::vector<std::string> names;
  names.reserve(rules.blocks.size());
  for (const BlockRule& rule : rules.blocks) names.emplace_back(rule.type);
  return names;
}

void report_missing_attributes(const BodyRules& rules, const Content& content, const Range& range,
                               Diagnostics& diagnostics) {
  for (const AttributeRule& rule : rules.attributes) {
    if (!rule.required || content.find(rule.name) != nullptr) continue;
    diagnostics.error("missing-argument"_code, "Missing required argument")
        .at(range)
        .because(fmt::format("The argument \"{}\" is required here, and is not set.", rule.name))
        .fix(fmt::format("Add {} = ... to the block.", rule.name));
  }
}

}  // namespace loam::hcl
