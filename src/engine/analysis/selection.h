#pragma once

#include <vector>

#include "address/target.h"
#include "engine/analysis/program.h"

namespace loam::engine {

/// What `-target` and `-exclude` leave of a program. Without them, all but the provider
/// configurations that nothing uses.
class Selection {
 public:
  Selection(const Program& program, std::vector<address::Target> targets,
            std::vector<address::Target> excludes);

  [[nodiscard]] bool is_partial() const { return !targets_.empty() || !excludes_.empty(); }
  [[nodiscard]] bool is_targeted() const { return !targets_.empty(); }
  /// By node. Closed under waiting.
  [[nodiscard]] const std::vector<bool>& nodes() const { return nodes_; }
  /// Whether the options themselves choose an instance, leaving dependencies aside.
  [[nodiscard]] bool names(const address::Instance& instance) const;
  /// For an instance of a selected node.
  [[nodiscard]] bool includes(const Node& node, const address::Instance& instance) const;

 private:
  void choose_targets(const Program& program);
  void choose_all_but_excludes(const Program& program);

  std::vector<address::Target> targets_;
  std::vector<address::Target> excludes_;
  std::vector<bool> nodes_;
  std::vector<bool> named_;  // By node: a target names some of its instances.
};

}  // namespace loam::engine
