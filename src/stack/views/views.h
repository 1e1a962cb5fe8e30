#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/review.h"
#include "stack/run/unit_run.h"

// A tree as text. Each result ends with a line end, unless it is empty.
namespace loam::stack {

/// A row for each unit, and the totals. `command` is the name of what ran.
[[nodiscard]] std::string results_table(const std::vector<UnitResult>& results,
                                        std::string_view command);

/// A unit that has no plan is shown as one that failed. The results must outlive what this gives.
[[nodiscard]] std::vector<render::TitledPlan> titled_plans(const std::vector<UnitResult>& results);

[[nodiscard]] std::string waves_text(const Tree& tree);
[[nodiscard]] std::string waves_json(const Tree& tree);
/// For Graphviz. An arrow points at what is needed.
[[nodiscard]] std::string tree_graph(const Tree& tree);

/// One of a unit's merged settings.
struct ShownSetting {
  std::string name;  // `terraform.source`, `inputs.region`
  Value value;       // Marked where it is not to be shown.
  std::vector<Range> origins;
};
[[nodiscard]] std::vector<ShownSetting> shown_settings(RunContext& context, const Unit& unit,
                                                       bool with_secrets, Diagnostics& diagnostics);
[[nodiscard]] std::string settings_text(const std::vector<ShownSetting>& settings);
[[nodiscard]] std::string settings_json(const std::vector<ShownSetting>& settings);

}  // namespace loam::stack
