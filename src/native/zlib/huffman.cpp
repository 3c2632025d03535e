#include "native/zlib/huffman.hpp"

#include <algorithm>

namespace gyre::compression {
namespace {

constexpr std::size_t max_symbols = HuffmanCode::max_symbols;

// How many codes have each length.
using Census = std::array<unsigned, HuffmanCode::max_length + 1>;

// A symbol under its count, so that sorting the numbers sorts the symbols by rarity.
using Leaf = std::uint32_t;
constexpr unsigned symbol_bits = 9;

// Huffman's construction. Merged nodes arise in order of weight, so two queues do for a heap.
// Leaves deeper than the limit are counted at the limit.
Census measure_depths(std::span<const Leaf> leaves, unsigned limit) {
  std::array<std::uint32_t, 2 * max_symbols> weights{};
  std::array<std::size_t, 2 * max_symbols> parents{};
  const std::size_t count = leaves.size();
  const std::size_t root = (2 * count) - 2;
  for (std::size_t i = 0; i < count; i++) weights[i] = leaves[i] >> symbol_bits;
  std::size_t next_leaf = 0;
  std::size_t next_merged = count;
  for (std::size_t node = count; node <= root; node++) {
    for (int child = 0; child < 2; child++) {
      const bool leaf_is_lighter =
          next_leaf < count && (next_merged == node || weights[next_leaf] <= weights[next_merged]);
      const std::size_t lightest = leaf_is_lighter ? next_leaf++ : next_merged++;
      weights[node] += weights[lightest];
      parents[lightest] = node;
    }
  }
  std::array<unsigned, 2 * max_symbols> depths{};
  Census census{};
  for (std::size_t node = root; node-- > 0;) {
    depths[node] = depths[parents[node]] + 1;
    if (node < count) census[std::min(depths[node], limit)]++;
  }
  return census;
}

// Raising leaves to the limit has claimed more codes than exist. Each round frees one, by pairing
// a leaf from the limit with the deepest one above it.
void restore_kraft_sum(Census& census, unsigned limit) {
  std::size_t claimed = 0;
  for (unsigned length = 1; length <= limit; length++) {
    claimed += std::size_t{census[length]} << (limit - length);
  }
  for (; claimed > std::size_t{1} << limit; claimed--) {
    unsigned length = limit - 1;
    while (census[length] == 0) length--;
    census[length]--;
    census[length + 1] += 2;
    census[limit]--;
  }
}

std::uint16_t reversed(unsigned code, unsigned length) {
  unsigned result = 0;
  for (unsigned bit = 0; bit < length; bit++) result = (result << 1) | ((code >> bit) & 1);
  return static_cast<std::uint16_t>(result);
}

}  // namespace

HuffmanCode HuffmanCode::fitted(std::span<const std::uint32_t> counts, unsigned length_limit) {
  std::array<Leaf, max_symbols> storage{};
  std::size_t used = 0;
  for (Leaf symbol = 0; symbol < counts.size(); symbol++) {
    if (counts[symbol] > 0) storage[used++] = (counts[symbol] << symbol_bits) | symbol;
  }
  for (Leaf symbol = 0; used < 2; symbol++) {
    if (counts[symbol] == 0) storage[used++] = symbol;
  }
  const auto leaves = std::span(storage).first(used);
  std::ranges::sort(leaves);
  Census census = measure_depths(leaves, length_limit);
  restore_kraft_sum(census, length_limit);

  std::array<std::uint8_t, max_symbols> lengths{};
  unsigned length = length_limit;
  for (const Leaf leaf : leaves) {
    while (census[length] == 0) length--;
    census[length]--;
    lengths[leaf & ((1U << symbol_bits) - 1)] = static_cast<std::uint8_t>(length);
  }
  return with_lengths(std::span(lengths).first(counts.size()));
}

HuffmanCode HuffmanCode::with_lengths(std::span<const std::uint8_t> lengths) {
  Census census{};
  for (const std::uint8_t length : lengths) census[length]++;
  Census next{};
  for (unsigned length = 2; length <= max_length; length++) {
    next[length] = (next[length - 1] + census[length - 1]) << 1;
  }
  HuffmanCode code;
  for (std::size_t symbol = 0; symbol < lengths.size(); symbol++) {
    code.lengths_[symbol] = lengths[symbol];
    code.bits_[symbol] = reversed(next[lengths[symbol]]++, lengths[symbol]);
  }
  return code;
}

std::size_t HuffmanCode::cost(std::span<const std::uint32_t> counts) const {
  std::size_t total = 0;
  for (std::size_t symbol = 0; symbol < counts.size(); symbol++) {
    total += std::size_t{counts[symbol]} * lengths_[symbol];
  }
  return total;
}

}  // namespace gyre::compression
