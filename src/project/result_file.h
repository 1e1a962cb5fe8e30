#pragma once

#include <string>
#include <string_view>

namespace loam::project {

/// Writes a file that the user named, such as a plan or a report. One that exists gets no wider
/// permissions, and a link, device or pipe, such as /dev/stdout, is written to and not replaced.
/// Throws `std::system_error`.
void write_result_file(const std::string& path, std::string_view bytes);

}  // namespace loam::project
