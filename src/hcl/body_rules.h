#pragma once

#include <string>
#include <vector>

#include "hcl/body.h"

// What the bodies of both syntaxes do with their rules. Private to this folder.
namespace loam::hcl {

[[nodiscard]] bool allows_attribute(const BodyRules& rules, std::string_view name);
[[nodiscard]] const BlockRule* find_block_rule(const BodyRules& rules, std::string_view type);

/// For suggestions: the attributes that `content` does not have yet, and the block types.
[[nodiscard]] std::vector<std::string> unset_attributes(const BodyRules& rules,
                                                        const Content& content);
[[nodiscard]] std::vector<std::string> block_types(const BodyRules& rules);

void report_missing_attributes(const BodyRules& rules, const Content& content, const Range& range,
                               Diagnostics& diagnostics);

}  // namespace loam::hcl
