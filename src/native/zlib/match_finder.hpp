// Finds repeats within deflate's window. zlib walks a chain of every place that shares four bytes,
// and on structured text most of its time goes there. This looks in two tables and walks nothing:
// one keyed on eight bytes, whose few candidates are long, and one on four for what that misses.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "native/zlib/deflate_block.hpp"

namespace gyre::compression {

class MatchFinder {
 public:
  // Adds to the block being gathered, and returns how many bytes it had room for.
  std::size_t gather(std::span<const std::byte> input);
  [[nodiscard]] std::span<const std::uint8_t> block() const {
    return std::span(text_).subspan(start_, end_ - start_);
  }

  // The matches of the block, valid until the next call.
  std::span<const Match> search();

  // The block becomes history for the next.
  void next_block();
  // No later match refers to what has come so far. The block must be empty.
  void forget() { start_ = end_ = 0; }

  // What later matches may refer to. The block must be empty.
  [[nodiscard]] std::span<const std::uint8_t> history() const {
    return std::span(text_).first(end_).last(std::min(end_, deflate_window));
  }
  // Goes on from another's history().
  void resume_after(std::span<const std::uint8_t> history);

 private:
  class Search;
  static constexpr unsigned table_bits = 15;
  static constexpr std::size_t word_slack = 16;  // Whole words are read, also near the end.

  // A slot holds the low 16 bits of its latest two places in the stream. One that has wrapped
  // around or gone stale only makes a poor candidate, since every candidate is compared byte for
  // byte.
  using Table = std::array<std::uint32_t, 1U << table_bits>;
  Table long_table_{};
  Table short_table_{};
  std::uint16_t origin_ = 0;  // The place of text_[0].

  std::array<std::uint8_t, (2 * deflate_window) + largest_block + word_slack> text_{};
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::vector<Match> matches_;
};

}  // namespace gyre::compression
