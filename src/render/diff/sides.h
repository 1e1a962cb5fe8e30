#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "render/diff/align.h"
#include "value/path.h"

namespace loam::render {

/// What is left of some paths after following the first steps of each.
class PathTails {
 public:
  PathTails() = default;
  /// The paths must outlive this.
  explicit PathTails(const std::vector<Path>& paths) : tails_(paths.begin(), paths.end()) {}

  [[nodiscard]] bool empty() const { return tails_.empty(); }
  [[nodiscard]] bool ends_here() const;
  [[nodiscard]] PathTails below(std::string_view key) const;
  [[nodiscard]] PathTails below(std::size_t index) const;

 private:
  std::vector<std::span<const PathStep>> tails_;
};

/// One place in a value.
struct Side {
  Value value;
  bool exists = false;  // A null that is written out exists; an attribute that is null does not.
};

/// One place before and after a change.
struct Sides {
  Side before;
  Side after;
  PathTails replacing;
  std::optional<PathTails> relevant;  // If set, changes off these paths are not shown.

  /// Of a whole value, which does not exist where it is null.
  static Sides of(const Value& before, const Value& after);

  [[nodiscard]] Sides member(std::string_view key) const;
  /// As `member`, but a null does not exist.
  [[nodiscard]] Sides attribute(std::string_view name) const;
  [[nodiscard]] Sides element(Match places) const;
  /// The keys of both sides, sorted.
  [[nodiscard]] std::vector<std::string_view> keys() const;

  [[nodiscard]] Sides only_before() const { return {before, {}, replacing, relevant}; }
  [[nodiscard]] Sides only_after() const { return {{}, after, replacing, relevant}; }
  [[nodiscard]] Sides unmarked() const;
  [[nodiscard]] bool exists() const { return before.exists || after.exists; }
};

}  // namespace loam::render
