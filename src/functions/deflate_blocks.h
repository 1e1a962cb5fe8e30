#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "functions/huffman.h"

namespace loam::functions {

/// One byte, or a repeat of earlier text.
struct DeflateToken {
  unsigned length = 0;  // Or the byte, if `distance` is zero.
  unsigned distance = 0;
};

/// Writes the blocks of a DEFLATE stream (RFC 1951), each in its shortest form.
class BlockWriter {
 public:
  explicit BlockWriter(std::string& out) : out_(out) {}

  /// `text` is what the tokens stand for. Without it the block is never left uncompressed.
  void write_block(std::span<const DeflateToken> tokens, std::optional<std::string_view> text);
  /// Leaves the stream at a byte boundary.
  void write_stored(std::string_view text, bool last);

 private:
  struct Header;
  void put(unsigned bits, unsigned count);
  void put_symbol(const HuffmanCode& code, unsigned symbol);
  void write_header(const Header& header);
  void write_tokens(std::span<const DeflateToken> tokens, const HuffmanCode& literals,
                    const HuffmanCode& distances);

  std::string& out_;
  unsigned pending_ = 0;
  unsigned pending_count_ = 0;
};

}  // namespace loam::functions
