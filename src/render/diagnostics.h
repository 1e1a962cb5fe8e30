#pragma once

#include <string>

#include "base/diagnostic.h"
#include "base/json.h"
#include "render/options.h"

namespace loam::render {

/// With colour it is boxed; without, it starts with an empty line.
[[nodiscard]] std::string diagnostic_text(const Diagnostic& diagnostic, const Options& options);

/// Sorts, folds repeats as the options say, and writes warnings to `out` and errors to `err`.
void print_diagnostics(Diagnostics diagnostics, const Options& options, const Streams& streams);

/// One JSON object, as `validate -json` and the event stream hold it.
void write_diagnostic(JsonWriter& out, const Diagnostic& diagnostic);

/// The whole output of `validate -json`, with its line end.
[[nodiscard]] std::string validation_json(const Diagnostics& diagnostics);

}  // namespace loam::render
