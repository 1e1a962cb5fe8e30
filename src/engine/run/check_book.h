#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "engine/analysis/program.h"
#include "state/checks.h"

namespace loam::engine {

/// Records how the conditions of each instance came out. Thread-safe.
class CheckBook {
 public:
  explicit CheckBook(const Program& program);

  /// Says that a node's instances are being worked out, even if there turn out to be none.
  void open(const Node& node);
  /// Says that an instance exists. Its status is unknown until all its conditions are reported.
  void expect(const Node& node, const address::ModuleInstance& module,
              const address::InstanceKey& key);
  /// Expects the instances that a plan has found.
  void expect_all(const std::vector<state::CheckResult>& planned);
  void report(const Node& node, const address::ModuleInstance& module,
              const address::InstanceKey& key, state::CheckStatus status, std::string message);

  [[nodiscard]] std::vector<state::CheckResult> results() const;

 private:
  struct Tally {
    std::size_t passes = 0;
    state::CheckStatus worst = state::CheckStatus::pass;
    std::vector<std::string> messages;
  };
  struct Page {
    const Node* node = nullptr;
    bool opened = false;
    std::map<std::pair<address::ModuleInstance, address::InstanceKey>, Tally> instances;
  };

  mutable std::mutex mutex_;
  std::map<NodeId, Page> pages_;  // Only of nodes that have conditions.
};

}  // namespace loam::engine
