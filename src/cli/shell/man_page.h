#pragma once

#include <string>

namespace loam::cli {

/// loam(1) in roff, with every command and flag that `-help` shows.
[[nodiscard]] std::string man_page();

}  // namespace loam::cli
