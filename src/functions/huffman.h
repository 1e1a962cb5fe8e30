#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace loam::functions {

/// A canonical prefix code, as DEFLATE uses them (RFC 1951).
class HuffmanCode {
 public:
  /// From the length of each symbol's code; zero for an unused symbol.
  explicit HuffmanCode(std::vector<unsigned> lengths);
  /// The cheapest code with no length above `longest`.
  static HuffmanCode optimal(std::span<const std::uint32_t> counts, unsigned longest);

  [[nodiscard]] unsigned length(std::size_t symbol) const { return lengths_[symbol]; }
  /// With the first bit lowest, as it is written.
  [[nodiscard]] unsigned bits(std::size_t symbol) const { return bits_[symbol]; }
  /// The size in bits of a text with these counts.
  [[nodiscard]] std::size_t cost(std::span<const std::uint32_t> counts) const;

 private:
  std::vector<unsigned> lengths_;
  std::vector<unsigned> bits_;
};

}  // namespace loam::functions
