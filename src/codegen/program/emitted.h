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

/// For a run without the program. False, with an error, if `loam.hcl` names one that has never
/// written its file: the rest of the configuration alone would plan to destroy its objects.
[[nodiscard]] bool check_emitted(const std::string& directory, Diagnostics& diagnostics);

}  // namespace loam::codegen
