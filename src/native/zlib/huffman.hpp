// Prefix codes of bounded length, in the canonical form that deflate uses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gyre::compression {

class HuffmanCode {
 public:
  static constexpr std::size_t max_symbols = 288;
  static constexpr unsigned max_length = 15;

  // A code that suits these frequencies. It always has two symbols or more, as decoders demand.
  static HuffmanCode fitted(std::span<const std::uint32_t> counts, unsigned length_limit);
  static HuffmanCode with_lengths(std::span<const std::uint8_t> lengths);

  // Reversed, since deflate packs a code from its first bit into a byte from its lowest.
  [[nodiscard]] std::uint32_t bits(std::size_t symbol) const { return bits_[symbol]; }
  [[nodiscard]] std::uint8_t length(std::size_t symbol) const { return lengths_[symbol]; }

  // In bits.
  [[nodiscard]] std::size_t cost(std::span<const std::uint32_t> counts) const;

 private:
  std::array<std::uint16_t, max_symbols> bits_{};
  std::array<std::uint8_t, max_symbols> lengths_{};
};

}  // namespace gyre::compression
