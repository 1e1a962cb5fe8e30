#include "render/diff/align.h"

#include <algorithm>
#include <cstdint>

namespace loam::render {
namespace {

using Items = std::span<const std::size_t>;

constexpr std::size_t most_table_cells = std::size_t{1} << 25;

/// The longest common subsequence, last item first. A tie drops an item of `after`, which decides
/// between equally short diffs as OpenTofu does.
std::vector<std::size_t> longest_common(Items before, Items after) {
  const std::size_t width = before.size();
  std::vector<bool> drops_before(width * after.size());
  std::vector<std::uint32_t> above(width + 1);
  std::vector<std::uint32_t> row(width + 1);
  for (std::size_t y = 0; y < after.size(); ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      row[x + 1] = before[x] == after[y] ? above[x] + 1 : std::max(row[x], above[x + 1]);
      if (row[x] > above[x + 1]) drops_before[y * width + x] = true;
    }
    std::swap(row, above);
  }
  std::vector<std::size_t> common;
  for (std::size_t x = width, y = after.size(); x > 0 && y > 0;) {
    if (before[x - 1] == after[y - 1]) {
      common.push_back(before[--x]);
      --y;
    } else if (drops_before[(y - 1) * width + x - 1]) {
      --x;
    } else {
      --y;
    }
  }
  return common;
}

/// Pairs the nth occurrences of each item, and keeps the longest run of pairs that are in order.
/// Last item first.
std::vector<std::size_t> long_common(Items before, Items after, std::size_t kinds) {
  std::vector<std::vector<std::size_t>> places(kinds);
  for (std::size_t y = after.size(); y-- > 0;) places[after[y]].push_back(y);
  std::vector<std::size_t> run_ends;  // By length, the earliest place in `after` where a run ends.
  std::vector<std::size_t> previous(after.size(), Match::none);
  for (const std::size_t item : before) {
    if (places[item].empty()) continue;
    const std::size_t y = places[item].back();
    places[item].pop_back();
    const auto end = std::ranges::lower_bound(run_ends, y);
    if (end != run_ends.begin()) previous[y] = *(end - 1);
    if (end == run_ends.end()) {
      run_ends.push_back(y);
    } else {
      *end = y;
    }
  }
  std::vector<std::size_t> common;
  for (auto y = run_ends.empty() ? Match::none : run_ends.back(); y != Match::none;
       y = previous[y]) {
    common.push_back(after[y]);
  }
  return common;
}

std::vector<std::size_t> common_items(const Numbered& items) {
  Items before = items.before;
  Items after = items.after;
  const auto common_length = [](const auto& a, const auto& a_end, const auto& b,
                                const auto& b_end) {
    return static_cast<std::size_t>(std::mismatch(a, a_end, b, b_end).first - a);
  };
  const Items tail =
      before.last(common_length(before.rbegin(), before.rend(), after.rbegin(), after.rend()));
  before = before.first(before.size() - tail.size());
  after = after.first(after.size() - tail.size());
  const Items head =
      before.first(common_length(before.begin(), before.end(), after.begin(), after.end()));
  before = before.subspan(head.size());
  after = after.subspan(head.size());

  const std::vector<std::size_t> middle = before.size() * after.size() <= most_table_cells
                                              ? longest_common(before, after)
                                              : long_common(before, after, items.kinds);
  std::vector<std::size_t> common(head.begin(), head.end());
  common.insert(common.end(), middle.rbegin(), middle.rend());
  common.insert(common.end(), tail.begin(), tail.end());
  return common;
}

}  // namespace

std::vector<Match> align(const Numbered& items, const Related& related) {
  std::vector<std::size_t> anchors = common_items(items);
  anchors.push_back(Match::none);  // No item is this one, so it takes in all that is left.
  std::vector<Match> matches;
  std::size_t x = 0;
  std::size_t y = 0;
  for (const std::size_t anchor : anchors) {
    const auto is_added = [&] { return y < items.after.size() && items.after[y] != anchor; };
    for (; x < items.before.size() && items.before[x] != anchor; ++x) {
      matches.push_back({x, is_added() && related(x, y) ? y++ : Match::none});
    }
    // OpenTofu also pairs an addition with the item after it, even if that one is unchanged.
    for (; is_added(); ++y) {
      matches.push_back({x < items.before.size() && related(x, y) ? x++ : Match::none, y});
    }
    if (anchor != Match::none)
      matches.push_back({x < items.before.size() ? x++ : Match::none, y++});
  }
  return matches;
}

}  // namespace loam::render
