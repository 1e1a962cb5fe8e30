#include "functions/deflate_blocks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace loam::functions {
namespace {

constexpr unsigned end_of_block = 256;
constexpr std::array<unsigned, 19> header_order = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                   11, 4,  12, 3, 13, 2, 14, 1, 15};

/// A symbol and the plain bits that follow its code.
struct Symbol {
  unsigned number = 0;
  unsigned extra = 0;
  unsigned extra_count = 0;
};

/// Lengths and distances both get `1 << detail` symbols for each power of two.
Symbol scaled_symbol(unsigned value, unsigned detail) {
  const unsigned extra_count = std::max<unsigned>(std::bit_width(value), detail + 1) - detail - 1;
  return {(extra_count << detail) + (value >> extra_count), value & ((1U << extra_count) - 1),
          extra_count};
}

Symbol first_symbol(const DeflateToken& token) {
  if (token.distance == 0) return {token.length};
  if (token.length == 258) return {285};
  Symbol symbol = scaled_symbol(token.length - 3, 2);
  symbol.number += end_of_block + 1;
  return symbol;
}

Symbol distance_symbol(const DeflateToken& token) { return scaled_symbol(token.distance - 1, 1); }

struct SymbolCounts {
  std::vector<std::uint32_t> literals = std::vector<std::uint32_t>(286);
  std::vector<std::uint32_t> distances = std::vector<std::uint32_t>(30);
  std::size_t extra_bits = 0;

  explicit SymbolCounts(std::span<const DeflateToken> tokens) {
    for (const DeflateToken& token : tokens) {
      add(literals, first_symbol(token));
      if (token.distance != 0) add(distances, distance_symbol(token));
    }
    add(literals, {end_of_block});
    while (literals.back() == 0) literals.pop_back();
    while (!distances.empty() && distances.back() == 0) distances.pop_back();
    if (distances.empty()) distances.push_back(1);  // The format wants at least one code.
  }

  void add(std::vector<std::uint32_t>& counts, const Symbol& symbol) {
    ++counts[symbol.number];
    extra_bits += symbol.extra_count;
  }

  [[nodiscard]] std::size_t cost(const HuffmanCode& literal, const HuffmanCode& distance) const {
    return literal.cost(literals) + distance.cost(distances) + extra_bits;
  }
};

HuffmanCode fixed_literal_code() {
  std::vector<unsigned> lengths(288, 8);
  std::fill(&lengths[144], &lengths[256], 9);
  std::fill(&lengths[256], &lengths[280], 7);
  return HuffmanCode(std::move(lengths));
}

void append_length_run(std::vector<Symbol>& symbols, unsigned length, unsigned count) {
  const auto repeat = [&](unsigned symbol, unsigned least, unsigned extra_count) {
    while (count >= least) {
      const unsigned extra = std::min(count - least, (1U << extra_count) - 1);
      symbols.push_back({symbol, extra, extra_count});
      count -= least + extra;
    }
  };
  if (length == 0) {
    repeat(18, 11, 7);
    repeat(17, 3, 3);
  } else {
    symbols.push_back({length});
    --count;
    repeat(16, 3, 2);
  }
  symbols.insert(symbols.end(), count, {length});
}

}  // namespace

/// A block's own codes, and the way they are described at its start.
struct BlockWriter::Header {
  unsigned literal_count;
  unsigned distance_count;
  HuffmanCode literals;
  HuffmanCode distances;
  std::vector<Symbol> symbols;
  HuffmanCode code{{}};
  unsigned code_count = header_order.size();

  explicit Header(const SymbolCounts& counts)
      : literal_count(static_cast<unsigned>(counts.literals.size())),
        distance_count(static_cast<unsigned>(counts.distances.size())),
        literals(HuffmanCode::optimal(counts.literals, 15)),
        distances(HuffmanCode::optimal(counts.distances, 15)) {
    const auto length = [&](unsigned i) {
      return i < literal_count ? literals.length(i) : distances.length(i - literal_count);
    };
    const unsigned total = literal_count + distance_count;
    for (unsigned begin = 0, end = 0; begin < total; begin = end) {
      while (end < total && length(end) == length(begin)) ++end;
      append_length_run(symbols, length(begin), end - begin);
    }
    std::array<std::uint32_t, header_order.size()> uses{};
    for (const Symbol& symbol : symbols) ++uses[symbol.number];
    code = HuffmanCode::optimal(uses, 7);
    while (code_count > 4 && uses[header_order[code_count - 1]] == 0) --code_count;
  }

  [[nodiscard]] std::size_t cost() const {
    std::size_t bits = 5 + 5 + 4 + 3 * code_count;
    for (const Symbol& symbol : symbols) bits += code.length(symbol.number) + symbol.extra_count;
    return bits;
  }
};

void BlockWriter::write_block(std::span<const DeflateToken> tokens,
                              std::optional<std::string_view> text) {
  static const HuffmanCode fixed_literals = fixed_literal_code();
  static const HuffmanCode fixed_distances(std::vector(30, 5U));
  const SymbolCounts counts(tokens);
  const Header header(counts);
  const std::size_t fixed_cost = counts.cost(fixed_literals, fixed_distances);
  const std::size_t own_cost = header.cost() + counts.cost(header.literals, header.distances);
  if (text && text->size() <= 0xffff &&
      8 * (text->size() + 5) < 3 + std::min(fixed_cost, own_cost)) {
    write_stored(*text, false);
  } else if (own_cost < fixed_cost) {
    put(0b100, 3);
    write_header(header);
    write_tokens(tokens, header.literals, header.distances);
  } else {
    put(0b010, 3);
    write_tokens(tokens, fixed_literals, fixed_distances);
  }
}

void BlockWriter::write_stored(std::string_view text, bool last) {
  put(last ? 1 : 0, 3);
  put(0, (8 - pending_count_) % 8);
  const auto size = static_cast<unsigned>(text.size());
  put(size, 16);
  put(size ^ 0xffff, 16);
  out_ += text;
}

void BlockWriter::put(unsigned bits, unsigned count) {
  pending_ |= bits << pending_count_;
  for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8) {
    out_ += static_cast<char>(pending_);
    pending_ >>= 8;
  }
}

void BlockWriter::put_symbol(const HuffmanCode& code, unsigned symbol) {
  put(code.bits(symbol), code.length(symbol));
}

void BlockWriter::write_header(const Header& header) {
  put(header.literal_count - 257, 5);
  put(header.distance_count - 1, 5);
  put(header.code_count - 4, 4);
  for (unsigned i = 0; i < header.code_count; ++i) put(header.code.length(header_order[i]), 3);
  for (const Symbol& symbol : header.symbols) {
    put_symbol(header.code, symbol.number);
    put(symbol.extra, symbol.extra_count);
  }
}

void BlockWriter::write_tokens(std::span<const DeflateToken> tokens, const HuffmanCode& literals,
                               const HuffmanCode& distances) {
  for (const DeflateToken& token : tokens) {
    const Symbol first = first_symbol(token);
    put_symbol(literals, first.number);
    if (token.distance == 0) continue;
    put(first.extra, first.extra_count);
    const Symbol distance = distance_symbol(token);
    put_symbol(distances, distance.number);
    put(distance.extra, distance.extra_count);
  }
  put_symbol(literals, end_of_block);
}

}  // namespace loam::functions
