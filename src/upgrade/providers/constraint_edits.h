#pragma once

#include <list>
#include <string>

#include "upgrade/providers/root.h"

namespace loam::upgrade {

/// Rewrites, in the copy, the constraints that keep a chosen release out, and no other byte. One is
/// widened instead of moved if a root module that stays behind may use it too. Gives a line for
/// each.
[[nodiscard]] std::string edit_constraints(const std::list<Root>& roots, WorkingCopy& copy,
                                           const std::string& shown_from, Diagnostics& diagnostics);

}  // namespace loam::upgrade
