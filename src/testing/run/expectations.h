#pragma once

#include <vector>

#include "config/input.h"
#include "testing/test_file.h"

// `expect_failures`.
namespace loam::testing {

/// An object of the root module whose conditions must fail.
struct Expectation {
  state::CheckKind kind = state::CheckKind::resource;
  address::Resource resource;  // For other kinds than resources, only the name is set.
  address::InstanceKey key;    // None stands for any instance.
  const hcl::Traversal* written = nullptr;
};

[[nodiscard]] std::vector<Expectation> read_expectations(const Run& run, Diagnostics& diagnostics);

/// What a plan or apply of `module` came to.
struct Outcome {
  const config::Module& module;
  const config::Inputs& inputs;
  const std::vector<state::CheckResult>& checks;
};

/// Whether it says that a `check` block has failed or is undecided, which is only a warning.
[[nodiscard]] bool is_check_warning(const Diagnostic& diagnostic,
                                    const std::vector<state::CheckResult>& checks);

/// The diagnostics as a test sees them: without the expected failures, with an error for each
/// that did not come, and with the warnings of other `check` blocks as errors.
[[nodiscard]] Diagnostics hold_to(const std::vector<Expectation>& expectations,
                                  const Outcome& outcome, Diagnostics found);

/// For the plan before an apply, where a failure is an error even if it is expected. Says so,
/// and drops the warnings of `check` blocks, which the apply runs again.
[[nodiscard]] Diagnostics before_apply(const std::vector<Expectation>& expectations,
                                       const Outcome& outcome, Diagnostics found);

}  // namespace loam::testing
