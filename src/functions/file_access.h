#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "functions/library.h"

// Paths are as a configuration writes them. All of these throw `CallError`.
namespace loam::functions {

/// With a leading `~` replaced by the home directory.
[[nodiscard]] std::string expand_home(const Context& context, std::string_view path);
/// Where the file is.
[[nodiscard]] std::string locate(const Context& context, const Value& path);
/// Why the file could not be read, with the path as it was written.
[[nodiscard]] std::string unreadable(const Value& path, const std::system_error& error);

/// A failure is an error about the first argument.
[[nodiscard]] std::string read_bytes(const Context& context, const Value& path);

}  // namespace loam::functions
