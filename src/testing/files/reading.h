#pragma once

#include "config/reading.h"
#include "testing/test_file.h"

// Turns the blocks of a test file into a `TestFile`, with the readers of `config` for what both
// kinds of file have.
namespace loam::testing {

using config::Reading;

[[nodiscard]] Run read_run(const hcl::Block& block, Reading& reading);
void read_assignments(const hcl::Block& block, Assignments& target, Diagnostics& diagnostics);
/// Takes a block of any of the three types.
void read_override(const hcl::Block& block, Overrides& target, Diagnostics& diagnostics);
void read_mock_provider(const hcl::Block& block, TestFile& file, Reading& reading);

/// Whether this is the first block of a type that may stand only once, which `first` remembers.
bool is_only(const hcl::Block& block, Range& first, Diagnostics& diagnostics);

}  // namespace loam::testing
