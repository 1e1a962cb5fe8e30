#pragma once

#include <string_view>

#include "base/diagnostic.h"
#include "base/json.h"

// The lines of the `-json` event stream. Each function leaves the line's object open.
namespace loam::render {

/// Starts a line with the members that all have.
[[nodiscard]] JsonWriter begin_line(std::string_view type, std::string_view message,
                                    std::string_view level = "info");
[[nodiscard]] JsonWriter diagnostic_line(const Diagnostic& diagnostic);

}  // namespace loam::render
