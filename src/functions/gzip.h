#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loam::functions {

/// The very bytes that OpenTofu gives, since other bytes would show as a change to every resource
/// that holds them. zlib cannot be tuned to make the same choices, hence our own compressor.
[[nodiscard]] std::string gzip(std::string_view text);

/// Takes one or more gzip members. Throws `CallError`, also for a result of over `limit` bytes.
[[nodiscard]] std::string gunzip(std::string_view bytes, std::size_t limit);

}  // namespace loam::functions
