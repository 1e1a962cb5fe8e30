#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "engine/run/run.h"

namespace loam::engine {

void validate_import(Run& run, const Node& node, Diagnostics& diagnostics);

/// What the `import` blocks ask for. Thread-safe.
class Imports {
 public:
  /// Runs the node of an `import` block.
  void evaluate(Run& run, const Node& node, Diagnostics& diagnostics);
  [[nodiscard]] std::optional<std::string> id_for(const address::Instance& address) const;
  /// After planning: each import must have met an instance, if its resource was planned.
  void check_all_used(Run& run, const std::vector<bool>& planned, Diagnostics& diagnostics) const;

 private:
  struct Request {
    std::string id;
    Range range;
  };
  mutable std::mutex mutex_;
  std::map<address::Instance, Request> requests_;
};

}  // namespace loam::engine
