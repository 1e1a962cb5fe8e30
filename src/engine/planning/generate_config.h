#pragma once

#include <string>

#include "config/module.h"
#include "schema/schema.h"

namespace loam::engine {

/// The arguments that would describe an imported object. Sensitive ones are left null.
[[nodiscard]] Value generated_arguments(const schema::Block& block, const Value& object);

/// The same as a `resource` block.
[[nodiscard]] std::string generated_block(const config::Resource& resource,
                                          const schema::Block& block, const Value& object);

}  // namespace loam::engine
