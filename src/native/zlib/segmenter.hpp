// Deflates a long run of input on several cores. It is cut into segments of a fixed size, each of
// which needs only the window before it, so the output does not depend on who compresses which.
#pragma once

#include <deque>

#include "native/zlib/codec.hpp"

namespace gyre::compression {

class Segmenter {
 public:
  static constexpr std::size_t segment_size = std::size_t{256} << 10U;

  // The output so far must end on a whole byte. So does this one's, after any flush.
  explicit Segmenter(std::span<const std::uint8_t> history);

  // As Codec::advance().
  Progress advance(Cursor& cursor, int flush);

  // Whether so much more input would only be copied.
  [[nodiscard]] bool only_gathers(std::size_t size) const;
  [[nodiscard]] std::size_t memory() const;
  // After a flush: the window of text that later matches may refer to.
  [[nodiscard]] std::span<const std::uint8_t> history() const;

 private:
  class Segment;
  class Help;

  void close_segment(bool last, Lane* helpers);
  bool write_closed(Cursor& cursor, std::size_t may_remain);
  void finish_oldest();

  std::shared_ptr<Segment> open_;
  std::deque<std::shared_ptr<Segment>> closed_;
  bool ended_ = false;
};

}  // namespace gyre::compression
