#pragma once

#include <vector>

#include "schema/schema.h"
#include "value/path.h"

namespace loam::schema {

/// Adds the sensitive mark where the schema asks for it, at the paths where OpenTofu does (on
/// null attributes too).
[[nodiscard]] Value mark_sensitive(const Block& block, const Value& value);

/// Sets every write-only attribute to an unmarked null.
[[nodiscard]] Value without_write_only(const Block& block, const Value& value);

/// The write-only attributes that are not null.
[[nodiscard]] std::vector<Path> write_only_paths(const Block& block, const Value& value);

}  // namespace loam::schema
