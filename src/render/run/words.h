#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "address/address.h"

// Wording that the views for people and for programs share.
namespace loam::render {

/// `null_resource.a`, or `null_resource.a (deposed object 0a1b2c3d)`.
[[nodiscard]] std::string object_name(const address::Instance& address, std::string_view deposed);

/// A provisioner's output without blank lines and trailing space. A carriage return ends a line.
[[nodiscard]] std::vector<std::string_view> output_lines(std::string_view output);

[[nodiscard]] std::string_view interrupt_notice(bool fatal);

}  // namespace loam::render
