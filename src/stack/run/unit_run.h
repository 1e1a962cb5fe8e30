#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "render/counts.h"
#include "stack/run/context.h"

namespace loam::stack {

enum class Outcome : std::uint8_t { succeeded, failed, skipped, excluded };

struct UnitResult {
  const Unit* unit = nullptr;
  Outcome outcome = Outcome::skipped;
  int status = 1;  // As its command would exit.
  std::string note;
  std::optional<render::Counts> counts;  // If it made a plan.
  bool has_changes = false;

  // Only if the plan is to be kept.
  std::shared_ptr<const plan::Plan> plan;
  std::shared_ptr<const plan::Plan> shown_plan;  // With the unit's secrets concealed.
  std::shared_ptr<const config::Config> modules;
};

/// Reads the settings, fills the working copy, runs `init` if that is due and then the command,
/// with hooks and retries. Prints its own problems.
[[nodiscard]] UnitResult run_unit(RunContext& context, const Unit& unit, const CommandLine& command,
                                  bool keep_plan);

}  // namespace loam::stack
