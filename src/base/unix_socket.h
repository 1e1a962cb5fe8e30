#pragma once

#include <string>

#include "base/file.h"

namespace loam {

/// Empty if nothing listens at `path`.
[[nodiscard]] Descriptor connect_unix_socket(const std::string& path);

}  // namespace loam
