#pragma once

#include <functional>
#include <string>

#include "base/cancellation.h"
#include "stack/command_line.h"
#include "stack/config/section.h"
#include "stack/run/transcript.h"

namespace loam::stack {

/// What a unit's `errors` block makes of a failure.
struct ErrorRules {
  const Section& block;
  std::string unit_directory;  // Where signals are written.
  bool may_retry = true;

  struct Result {
    int status = 1;
    bool is_ignored = false;  // Then the status is 0.
  };

  /// Calls `attempt`, which gives the exit status of `command`, until no rule asks for another try.
  [[nodiscard]] Result run(const CommandLine& command, Transcript& transcript,
                           const Cancellation& cancellation,
                           const std::function<int()>& attempt) const;
};

}  // namespace loam::stack
