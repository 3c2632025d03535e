// One direction of one compression format. A codec knows nothing of JavaScript, and is used by one
// thread at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace gyre {
class Lane;
}  // namespace gyre

namespace gyre::compression {

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};

// An object of a C library.
template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

// Numbered as in zlib.constants.
enum class Format : std::uint8_t {
  deflate = 1,
  inflate,
  gzip,
  gunzip,
  deflate_raw,
  inflate_raw,
  unzip,
  brotli_decode,
  brotli_encode,
  zstd_compress,
  zstd_decompress,
};

struct Settings {
  Format format = Format::deflate;
  std::vector<std::byte> dictionary;
  int level = -1;  // This and the next three are zlib's.
  int window_bits = 15;
  int memory_level = 8;
  int strategy = 0;
  bool single_member = false;  // A gzip stream ends with its first member.
  std::vector<std::pair<int, std::int64_t>> parameters;  // Brotli's or Zstandard's.
  std::optional<std::uint64_t> pledged_size;
};

struct Fault {
  int number = 0;    // The library's own.
  std::string code;  // Empty where the number has a name among zlib.constants.
  std::string message;

  static Fault truncated() { return {-5, "Z_BUF_ERROR", "unexpected end of file"}; }
  static Fault out_of_memory() { return {-4, "Z_MEM_ERROR", "Out of memory"}; }
  static Fault setup(const char* message) {
    return {-1, "ERR_ZLIB_INITIALIZATION_FAILED", message};
  }
};

template <class T>
using Attempt = std::expected<T, Fault>;

// Whether a call may hand parts of its work to other threads.
struct Sharing {
  Lane* helpers = nullptr;
  bool more_follows = false;  // Another call is sure to come, so this one need not wait for them.
};

// What is left of a call's input, and of its room for output.
struct Cursor {
  std::span<const std::byte> input;
  std::span<std::byte> room;
  Sharing sharing{};

  void leave(std::size_t unread, std::size_t unwritten) {
    input = input.last(unread);
    room = room.last(unwritten);
  }

  // Copies as much as fits, and returns how much that was.
  std::size_t write(std::span<const std::uint8_t> output) {
    const std::size_t size = std::min(room.size(), output.size());
    std::ranges::copy(std::as_bytes(output.first(size)), room.begin());
    room = room.subspan(size);
    return size;
  }
};

enum class Progress : std::uint8_t { needs_input, needs_room, ended };

class Codec {
 public:
  // No call may be given more input or more room: zlib counts in 32 bits.
  static constexpr std::size_t largest_span = std::size_t{1} << 30;

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // `flush` is one of the format's own constants, where 0 always means none.
  virtual Attempt<Progress> advance(Cursor& cursor, int flush) = 0;

  // Makes it ready for a first byte. A new codec needs this too.
  virtual Attempt<void> start() = 0;

  // zlib's level and strategy, from the next byte on. Other formats have nothing to change.
  virtual void retune(int /*level*/, int /*strategy*/) {}

  // Whether so small a call is sure to be over sooner than a thread could be woken for it.
  [[nodiscard]] virtual bool is_quick(std::size_t /*size*/, int /*flush*/) const { return true; }

  // In bytes, beyond what any codec is taken to hold.
  [[nodiscard]] virtual std::size_t extra_memory() const { return 0; }

  // Whether its output is the same however its input is cut up.
  [[nodiscard]] virtual bool is_seamless() const { return false; }
};

std::unique_ptr<Codec> make_zlib(Settings settings);
std::unique_ptr<Codec> make_bulk_deflater(Format format);  // Already started, and for one stream.
std::unique_ptr<Codec> make_brotli(Settings settings);
std::unique_ptr<Codec> make_zstd(Settings settings);

std::uint32_t crc32(std::span<const std::byte> data, std::uint32_t so_far);

// Brotli's and Zstandard's encoders only copy their input until a block is full, and may then work
// for a long time. This knows when the next block can be.
class BlockMeter {
 public:
  void record(std::size_t consumed, int flush) {
    gathered_ = flush == 0 ? gathered_ + consumed : 0;
    warm_ = true;
  }

  [[nodiscard]] bool only_gathers(std::size_t size, int flush) const {
    return warm_ && flush == 0 && gathered_ % smallest_block + size < smallest_block;
  }

 private:
  static constexpr std::size_t smallest_block = std::size_t{16} << 10;
  std::size_t gathered_ = 0;
  bool warm_ = false;  // The first call sets up tables, of up to hundreds of megabytes.
};

}  // namespace gyre::compression
