#pragma once

#include <cstdint>

// The numbers that the msgpack reader and writer share; private to this folder.
namespace loam::msgpack {

/// First bytes. Where a family has several widths, the wider ones follow the one named.
enum Tag : std::uint8_t {
  fixmap = 0x80,
  fixarray = 0x90,
  fixstr = 0xA0,
  nil = 0xC0,
  bool_false = 0xC2,
  bool_true = 0xC3,
  bin8 = 0xC4,
  ext8 = 0xC7,
  float32 = 0xCA,
  float64 = 0xCB,
  uint8 = 0xCC,
  int8 = 0xD0,
  fixext1 = 0xD4,
  str8 = 0xD9,
  array16 = 0xDC,
  map16 = 0xDE,
  negative_fixint = 0xE0,
};

/// An unknown is any extension. This one holds a map with the keys below.
inline constexpr std::uint8_t refined_unknown = 12;
enum RefinementKey : std::uint8_t { is_null = 1, prefix, minimum, maximum, min_length, max_length };

}  // namespace loam::msgpack
