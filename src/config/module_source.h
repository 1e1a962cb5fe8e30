#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace loam::config {

enum class SourceKind : std::uint8_t {
  invalid,
  local,     // `./x` or `../x`: part of the same package as its caller.
  absolute,  // `/x`
  registry,  // `[HOST/]NAMESPACE/NAME/SYSTEM[//FOLDER]`
  remote,    // Git, HTTP, S3 and the like.
};

[[nodiscard]] SourceKind module_source_kind(std::string_view source);

/// The spelling that the modules manifest holds, in which equal sources compare equal.
[[nodiscard]] std::string normal_module_source(std::string_view source,
                                               std::string_view default_host);

}  // namespace loam::config
