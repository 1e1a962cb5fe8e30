#pragma once

#include <set>
#include <string>
#include <vector>

#include "stack/tree/tree.h"

namespace loam::stack {

/// Sets `is_selected` and `is_excluded`, by the filters and the `exclude` blocks.
void select_units(const std::vector<Unit*>& units, Session& session, Diagnostics& diagnostics);

/// The files and folders outside its own that a unit is made from.
[[nodiscard]] std::set<std::string> ingredients_of(const Unit& unit, Session& session);

/// The units that a change in Git touches, without their dependents. The change runs from where
/// `to` left `from`; an empty `from` is the default branch, and an empty `to` is the work tree.
[[nodiscard]] std::set<Unit*> changed_units(const std::vector<Unit*>& units,
                                            const std::string& from, const std::string& to,
                                            Session& session, Diagnostics& diagnostics);

}  // namespace loam::stack
