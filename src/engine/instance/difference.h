#pragma once

#include <optional>

#include "engine/instance/refresh.h"

// Deciding what must change. Each step gives nothing after adding an error.
namespace loam::engine {

struct Wanted {
  Value config;                              // The evaluated body, with marks.
  plan::Reason forced = plan::Reason::none;  // Replace the object even if nothing differs.
};

/// What it takes to bring a managed object in line with its configuration.
[[nodiscard]] std::optional<plan::Change> plan_change(Subject& subject, const Prior& prior,
                                                      const Wanted& wanted);

[[nodiscard]] std::optional<plan::Change> plan_removal(Subject& subject, const Prior& prior);

/// False, after adding an error, if the change would destroy what `prevent_destroy` protects.
bool check_destroy_allowed(Subject& subject, const plan::Change& change);

}  // namespace loam::engine
