#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stack/run/context.h"

namespace loam::stack {

/// A unit's settings for one command, with its dependencies' outputs.
struct Settled {
  Section settings;  // Without marks. Only the values of its inputs may be unknown.
  std::map<std::string, Value> stand_in_inputs;  // For those, if an unknown will not do.
  std::vector<std::string> stand_ins;            // What has been given one, in words.
  bool is_provisional = false;
  Value marked_inputs;
  SecretTexts secrets;  // In any setting.
};

/// Nothing after an error.
[[nodiscard]] std::optional<Settled> settle_unit(RunContext& context, const Unit& unit,
                                                 const CommandLine& command,
                                                 Diagnostics& diagnostics);

/// All the settings, with marks, and unknown where a dependency has not been applied.
[[nodiscard]] Section current_settings(RunContext& context, const Unit& unit,
                                       Diagnostics& diagnostics);

}  // namespace loam::stack
