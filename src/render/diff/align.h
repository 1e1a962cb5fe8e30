#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "render/diff/erased.h"

namespace loam::render {

/// The places of one item before and after a change.
struct Match {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  std::size_t before = none;
  std::size_t after = none;
  friend bool operator==(const Match&, const Match&) = default;
};

/// Whether two different items in the same place are better shown as one that changed.
using Related = std::function<bool(std::size_t before, std::size_t after)>;

/// Lines up two sequences along their longest common subsequence, with removals before additions.
/// Where both have thousands of items between their first and last difference, it settles for a
/// subsequence that can be found in O(n log n).
[[nodiscard]] std::vector<Match> align(const Numbered& items, const Related& related);

}  // namespace loam::render
