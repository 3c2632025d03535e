// Writes the blocks of a deflate stream (RFC 1951) from matches that have already been found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "native/zlib/codec.hpp"

// Compiles a function, with all that it calls, once more for processors that can shift and count
// bits in one instruction. The loader picks between the two, before TSan is ready for it.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define GYRE_BIT_HEAVY [[gnu::flatten, gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define GYRE_BIT_HEAVY
#endif

namespace gyre::compression {

inline constexpr std::size_t deflate_window = 32768;
inline constexpr std::size_t longest_match = 258;
inline constexpr std::size_t largest_block = 65536;

// A run of literal bytes, and the match that follows it.
struct Match {
  std::uint32_t literals;
  std::uint16_t length;
  std::uint16_t distance;
};

// Its output must all be taken before each write.
class BlockWriter {
 public:
  BlockWriter();

  // Writes `text` in whichever of the three kinds of block is smallest. What the matches do not
  // cover at its end is literal.
  void write(std::span<const std::uint8_t> text, std::span<const Match> matches, bool last);

  // An empty stored block, after which a reader can decode everything so far.
  void write_sync_marker();

  // Moves whole bytes of output into the cursor's room.
  void take(Cursor& cursor);
  // Valid until the next write.
  std::span<const std::uint8_t> take_all();
  [[nodiscard]] bool has_output() const { return taken_ < size_; }

 private:
  template <class Write>
  void refill(Write write);

  std::vector<std::uint8_t> output_;
  std::size_t size_ = 0;
  std::size_t taken_ = 0;
  std::uint64_t spare_bits_ = 0;  // Fewer than 8, which the next block starts after.
  unsigned spare_count_ = 0;
};

}  // namespace gyre::compression
