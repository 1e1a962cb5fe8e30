#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/diagnostic.h"
#include "render/options.h"
#include "state/state.h"

namespace loam::render {

using Outputs = std::map<std::string, state::Output>;

/// One `name = value` line for each.
[[nodiscard]] std::string outputs_text(const Outputs& outputs, const Options& options);

enum class OutputFormat : std::uint8_t { text, raw, json };

/// All that the `output` command prints, for the output `name` or, if that is empty, for all.
/// Reports a missing output, a lack of any, and a value that `-raw` cannot print.
[[nodiscard]] std::string output_report(const Outputs& outputs, const std::string& name,
                                        OutputFormat format, const Options& options,
                                        Diagnostics& diagnostics);

}  // namespace loam::render
