#pragma once

#include <cstddef>

// Bounds on input, far above real use. Past one comes a diagnostic, never a crash or a hang.
namespace loam::limits {

inline constexpr std::size_t source_bytes = std::size_t{32} << 20;
inline constexpr std::size_t nesting = 1000;
inline constexpr std::size_t instances = 1'000'000;
inline constexpr std::size_t generated_elements = 4'000'000;
inline constexpr std::size_t generated_string_bytes = std::size_t{128} << 20;

}  // namespace loam::limits
