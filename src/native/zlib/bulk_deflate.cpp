// gyre's own compressor for the deflate, zlib and gzip formats. It takes over large inputs at the
// default settings, where it is several times as fast as zlib-ng for output of about the same size.
#include <zlib-ng.h>

#include <algorithm>
#include <bit>

#include "gyre/check.hpp"
#include "native/zlib/codec.hpp"
#include "native/zlib/match_finder.hpp"
#include "native/zlib/segmenter.hpp"

namespace gyre::compression {
namespace {

// A bare deflate stream.
class BulkDeflater final : public Codec {
 public:
  Attempt<void> start() override { return {}; }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    for (;;) {
      writer_.take(cursor);
      if (writer_.has_output()) return Progress::needs_room;
      if (ended_) return Progress::ended;
      if (segmenter_) {
        const Progress progress = segmenter_->advance(cursor, flush);
        if (progress != Progress::needs_input || flush == Z_NO_FLUSH) return progress;
        finder_.resume_after(segmenter_->history());
        segmenter_.reset();
      }
      if (unflushed_ >= long_run) {
        write_sync_marker();
        segmenter_.emplace(finder_.history());
        continue;
      }
      const std::size_t gathered = finder_.gather(cursor.input);
      cursor.input = cursor.input.subspan(gathered);
      unflushed_ += gathered;

      const std::size_t waiting = finder_.block().size();
      const bool flushing = flush != Z_NO_FLUSH && cursor.input.empty();
      // A full block is never the last, as it could not be if the end came in a call of its own.
      ended_ = flushing && flush == Z_FINISH && waiting < largest_block;
      if (ended_ || waiting == largest_block || (flushing && waiting > 0)) {
        writer_.write(finder_.block(), finder_.search(), ended_);
        finder_.next_block();
      } else if (flushing && unflushed_ > 0) {
        // This also meets the weaker promises of Z_PARTIAL_FLUSH and Z_BLOCK.
        write_sync_marker();
      } else {
        if (flush == Z_FULL_FLUSH) finder_.forget();
        return Progress::needs_input;
      }
    }
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const override {
    if (segmenter_) return flush == Z_NO_FLUSH && segmenter_->only_gathers(size);
    const std::size_t waiting = finder_.block().size() + size;
    return waiting < (flush == Z_NO_FLUSH ? largest_block : quick_block);
  }

  [[nodiscard]] std::size_t extra_memory() const override {
    return sizeof *this + (segmenter_ ? segmenter_->memory() : 0);
  }

  [[nodiscard]] bool is_seamless() const override { return true; }

 private:
  static constexpr std::size_t quick_block = 4096;
  // After so much input with no flush, more is likely to come than one core should do. It ends
  // where a block does.
  static constexpr std::size_t long_run = 4 * largest_block;

  void write_sync_marker() {
    writer_.write_sync_marker();
    unflushed_ = 0;
  }

  MatchFinder finder_;
  BlockWriter writer_;
  std::optional<Segmenter> segmenter_;  // Takes a long run, up to its flush.
  std::size_t unflushed_ = 0;
  bool ended_ = false;
};

// The header and the checksum of RFC 1950 or RFC 1952, around a bare stream.
class Framer final : public Codec {
 public:
  explicit Framer(Format format) : format_(format) {}

  Attempt<void> start() override {
    body_ = std::make_unique<BulkDeflater>();
    sum_ = format_ == Format::deflate ? 1 : 0;
    if (format_ == Format::deflate) framing_ = {0x78, 0x9c};
    // No name and no time, from Unix.
    if (format_ == Format::gzip) framing_ = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    return {};
  }

  // Other settings are zlib-ng's to carry out, from a byte boundary.
  void retune(int level, int strategy) override {
    successor_.emplace();
    successor_->format = Format::deflate_raw;
    successor_->level = level;
    successor_->strategy = strategy;
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    if (!write_framing(cursor)) return Progress::needs_room;
    if (ended_) return Progress::ended;
    if (successor_) {
      auto handed_over = hand_over(cursor);
      if (handed_over != Progress::needs_input) return handed_over;
    }
    const auto offered = cursor.input;
    auto progress = body_->advance(cursor, flush);
    add_to_sum(offered.first(offered.size() - cursor.input.size()));
    if (progress != Progress::ended) return progress;
    ended_ = true;
    if (format_ == Format::deflate) append_framing(std::byteswap(sum_));
    if (format_ == Format::gzip) {
      append_framing(sum_);
      append_framing(size_);
    }
    return write_framing(cursor) ? Progress::ended : Progress::needs_room;
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const override {
    return !successor_ && body_->is_quick(size, flush);
  }

  [[nodiscard]] std::size_t extra_memory() const override { return body_->extra_memory(); }

  [[nodiscard]] bool is_seamless() const override { return !successor_ && body_->is_seamless(); }

 private:
  Attempt<Progress> hand_over(Cursor& cursor) {
    Cursor no_input{{}, cursor.room};
    auto progress = body_->advance(no_input, Z_SYNC_FLUSH);
    cursor.room = no_input.room;
    if (progress != Progress::needs_input) return progress;
    body_ = make_zlib(std::exchange(successor_, std::nullopt).value_or(Settings{}));
    return body_->start().transform([] { return Progress::needs_input; });
  }

  void add_to_sum(std::span<const std::byte> taken) {
    if (taken.empty()) return;
    size_ += static_cast<std::uint32_t>(taken.size());
    if (format_ == Format::gzip) sum_ = crc32(taken, sum_);
    if (format_ == Format::deflate) {
      sum_ = zng_adler32_z(sum_, reinterpret_cast<const std::uint8_t*>(taken.data()), taken.size());
    }
  }

  void append_framing(std::uint32_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
      framing_.push_back(static_cast<std::uint8_t>(value >> shift));
    }
  }

  // False if some is left over.
  bool write_framing(Cursor& cursor) {
    const auto written = static_cast<std::ptrdiff_t>(cursor.write(framing_));
    framing_.erase(framing_.begin(), framing_.begin() + written);
    return framing_.empty();
  }

  Format format_;
  std::unique_ptr<Codec> body_;
  std::optional<Settings> successor_;
  std::vector<std::uint8_t> framing_;
  std::uint32_t sum_ = 0;
  std::uint32_t size_ = 0;  // Modulo 2^32, as gzip wants it.
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Codec> make_bulk_deflater(Format format) {
  auto codec = std::make_unique<Framer>(format);
  GYRE_CHECK(codec->start().has_value());
  return codec;
}

}  // namespace gyre::compression
