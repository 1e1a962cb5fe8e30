#pragma once

#include <string>
#include <vector>

#include "config/config.h"
#include "plan/plan.h"
#include "render/options.h"

// The chain from cause to change. It is read off a plan and its configuration, with nothing
// evaluated, so a saved plan is enough.
namespace loam::render {

/// A statement, with no secret in it, and those that it follows from.
struct Cause {
  std::string text;
  Range range;
  std::vector<Cause> because;
};

/// One for each instance that `target` names: those that change, or else all. Of a refresh-only
/// plan, those that it finds changed.
[[nodiscard]] std::vector<Cause> explain_changes(const plan::Plan& plan, const config::Config& root,
                                                 const address::Target& target);
/// Empty if the plan has no such output of the root module.
[[nodiscard]] std::vector<Cause> explain_output(const plan::Plan& plan, const config::Config& root,
                                                const std::string& name);

[[nodiscard]] std::string causes_text(const std::vector<Cause>& causes, const Options& options);
[[nodiscard]] std::string causes_json(const std::vector<Cause>& causes);

}  // namespace loam::render
