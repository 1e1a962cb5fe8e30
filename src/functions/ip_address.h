#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loam::functions {

using Uint128 = unsigned __int128;

/// All ones in the lowest `count` bits, up to 128.
[[nodiscard]] constexpr Uint128 low_bits(int count) {
  return count >= 128 ? ~Uint128{0} : (Uint128{1} << count) - 1;
}

struct IpAddress {
  Uint128 bits = 0;
  int width = 32;  // Or 128.

  /// Leading zeros are allowed, and never mean octal.
  static std::optional<IpAddress> parse(std::string_view text);

  /// The IPv4 address that one like `::ffff:10.0.0.1` stands for; otherwise the same.
  [[nodiscard]] IpAddress unmapped() const;
  [[nodiscard]] std::string text() const;
};

struct IpPrefix {
  IpAddress first;
  int length = 0;

  /// Bits after the prefix are dropped.
  static std::optional<IpPrefix> parse(std::string_view text);

  [[nodiscard]] Uint128 host_mask() const { return low_bits(first.width - length); }
  [[nodiscard]] IpAddress last() const { return {first.bits | host_mask(), first.width}; }
  [[nodiscard]] std::string text() const;
};

}  // namespace loam::functions
