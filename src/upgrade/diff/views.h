#pragma once

#include <cstddef>
#include <string>

#include "upgrade/diff/schema_diff.h"

// Each result ends with a line end.
namespace loam::upgrade {

inline constexpr std::size_t all_changes = static_cast<std::size_t>(-1);

/// Of the changes that touch no line, each view shows the `others` gravest.
[[nodiscard]] std::string diff_text(const SchemaDiff& diff, std::size_t others = all_changes);
[[nodiscard]] std::string diff_markdown(const SchemaDiff& diff, std::size_t others = all_changes);
[[nodiscard]] std::string diff_json(const SchemaDiff& diff);

}  // namespace loam::upgrade
