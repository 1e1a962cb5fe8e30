#pragma once

#include <string>
#include <string_view>

#include "codegen/program/record.h"

namespace loam::codegen {

inline constexpr std::string_view emitted_file = "program.tf.json";

/// The configuration in JSON syntax. It is sorted, so the order of the program's calls does not
/// show, and each block has the comment `"//": "FILE:LINE"`.
[[nodiscard]] std::string emitted_text(const Record& record, Diagnostics& diagnostics);
/// Whether `emitted_text` made it.
[[nodiscard]] bool is_emitted_text(std::string_view text);

}  // namespace loam::codegen
