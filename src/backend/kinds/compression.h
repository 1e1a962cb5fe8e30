#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "backend/kinds/kind.h"
#include "functions/gzip.h"
#include "hcl/function.h"

// For the stores that keep a state in gzip.
namespace loam::backend {

/// As much as a store may send without compression. What is not read back is not written either.
inline constexpr std::size_t largest_expanded_state = std::size_t{2} << 30;

[[nodiscard]] inline std::string compress_state(std::string_view bytes, std::string_view place) {
  if (bytes.size() > largest_expanded_state) {
    throw_store_error("write", place, "the state is larger than the limit of 2 GiB");
  }
  return functions::gzip(bytes);
}

[[nodiscard]] inline std::string expand_state(std::string_view stored, std::string_view place) {
  std::string bytes;
  try {
    bytes = functions::gunzip(stored, largest_expanded_state);
  } catch (const hcl::CallError& error) {
    throw_store_error("read", place, error.what());
  }
  if (bytes.empty()) throw_empty_state(place);
  return bytes;
}

}  // namespace loam::backend
