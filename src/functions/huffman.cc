#include "functions/huffman.h"

#include <algorithm>
#include <array>
#include <utility>

namespace loam::functions {
namespace {

struct Coin {
  std::uint64_t weight = 0;
  bool is_leaf = true;
};

/// Package-merge, for at least three weights in rising order. On a tie the package comes first,
/// which picks the same one of several optimal codes as Go does.
std::vector<unsigned> limited_lengths(const std::vector<Coin>& leaves, std::size_t longest) {
  std::vector<std::vector<Coin>> rows(std::min(longest, leaves.size() - 1), leaves);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const std::vector<Coin>& below = rows[row - 1];
    std::vector<Coin> packages;
    for (std::size_t i = 0; i + 1 < below.size(); i += 2) {
      packages.push_back({below[i].weight + below[i + 1].weight, false});
    }
    rows[row].resize(packages.size() + leaves.size());
    std::merge(packages.begin(), packages.end(), leaves.begin(), leaves.end(), rows[row].begin(),
               [](const Coin& a, const Coin& b) { return a.weight < b.weight; });
  }

  std::vector<unsigned> lengths(leaves.size());
  std::size_t taken = 2 * leaves.size() - 2;
  for (std::size_t row = rows.size(); row-- > 0;) {
    std::size_t leaf = 0;
    for (std::size_t i = 0; i < taken; ++i) {
      if (rows[row][i].is_leaf) ++lengths[leaf++];
    }
    taken = 2 * (taken - leaf);
  }
  return lengths;
}

}  // namespace

HuffmanCode::HuffmanCode(std::vector<unsigned> lengths)
    : lengths_(std::move(lengths)), bits_(lengths_.size()) {
  std::array<unsigned, 16> counts{};
  std::array<unsigned, 16> next{};
  for (const unsigned length : lengths_) ++counts[length];
  for (std::size_t length = 2; length < next.size(); ++length) {
    next[length] = (next[length - 1] + counts[length - 1]) << 1;
  }
  for (std::size_t symbol = 0; symbol < lengths_.size(); ++symbol) {
    const unsigned code = next[lengths_[symbol]]++;
    for (unsigned bit = 0; bit < lengths_[symbol]; ++bit) {
      bits_[symbol] = (bits_[symbol] << 1) | ((code >> bit) & 1);
    }
  }
}

HuffmanCode HuffmanCode::optimal(std::span<const std::uint32_t> counts, unsigned longest) {
  std::vector<std::pair<std::uint32_t, std::size_t>> used;
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] != 0) used.emplace_back(counts[symbol], symbol);
  }
  std::sort(used.begin(), used.end());
  std::vector<Coin> leaves(used.size());
  for (std::size_t i = 0; i < used.size(); ++i) leaves[i].weight = used[i].first;
  const std::vector<unsigned> by_rank =
      used.size() > 2 ? limited_lengths(leaves, longest) : std::vector(used.size(), 1U);
  std::vector<unsigned> lengths(counts.size());
  for (std::size_t i = 0; i < used.size(); ++i) lengths[used[i].second] = by_rank[i];
  return HuffmanCode(std::move(lengths));
}

std::size_t HuffmanCode::cost(std::span<const std::uint32_t> counts) const {
  std::size_t total = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) total += std::size_t{counts[i]} * lengths_[i];
  return total;
}

}  // namespace loam::functions
