#pragma once

#include "hcl/literals.h"
#include "testing/test_file.h"

namespace loam::testing {

/// The overrides that hold in a run: its own before the file's. Each must name a block of `root`.
[[nodiscard]] Overrides overrides_in_force(const TestFile& file, const Run& run,
                                           const config::Config& root, Diagnostics& diagnostics);

/// A copy of a tree in which each overridden module has only variables and constant outputs.
/// `original` and `literals` must outlive it.
[[nodiscard]] std::unique_ptr<config::Config> with_modules_overridden(
    const config::Config& original, const Overrides& overrides, hcl::Literals& literals);

}  // namespace loam::testing
