#pragma once

#include <vector>

#include "schema/schema.h"
#include "value/path.h"

// The rules between prior, configured, planned and applied values. Values have no marks here.
namespace loam::schema {

/// The configuration, with computed attributes that it leaves null taken from the prior value.
[[nodiscard]] Value propose(const Block& block, const Value& prior, const Value& config);

/// The result of a data source that cannot be read yet: computed attributes are unknown.
[[nodiscard]] Value defer_read(const Block& block, const Value& config);

/// How a provider's plan contradicts the configuration. Messages hide what the schema calls
/// sensitive; with `hide_values` they show no value at all.
[[nodiscard]] std::vector<ValueError> plan_faults(const Block& block, const Value& prior,
                                                  const Value& config, const Value& planned,
                                                  bool hide_values);

/// How `actual`, a later plan or a result, departs from what `planned` promised.
[[nodiscard]] std::vector<ValueError> broken_promises(const Block& block, const Value& planned,
                                                      const Value& actual, bool hide_values);

/// Mends what the old SDK leaves in nested blocks: null collections, unknown blocks.
[[nodiscard]] Value normalize_legacy(const Block& block, const Value& value);

/// The configuration with its parts at `paths` put back to their prior values, as
/// `ignore_changes` asks. Also used on the planned value of an old SDK's resource.
[[nodiscard]] Value ignore_changes(const Value& prior, const Value& config,
                                   const std::vector<Path>& paths);
/// For `ignore_changes = all`: the prior value without what only the provider may set.
[[nodiscard]] Value without_read_only(const Block& block, const Value& prior);

}  // namespace loam::schema
