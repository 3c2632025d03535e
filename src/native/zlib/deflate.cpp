// The deflate, zlib and gzip formats, on zlib-ng.
#include <zlib-ng.h>

#include "native/zlib/codec.hpp"

namespace gyre::compression {
namespace {

constexpr std::byte gzip_first_byte{0x1f};

// zlib takes the kind of header as an offset to the window's size.
int window_argument(const Settings& settings) {
  switch (settings.format) {
    case Format::gzip:
    case Format::gunzip: return settings.window_bits + 16;
    case Format::unzip: return settings.window_bits + 32;
    case Format::deflate_raw:
      // No raw stream can announce that it was made with the 9 bits that stand in for 8.
      return settings.window_bits == 8 ? -9 : -settings.window_bits;
    case Format::inflate_raw: return -settings.window_bits;
    default: return settings.window_bits;
  }
}

class ZlibCodec : public Codec {
 public:
  explicit ZlibCodec(Settings settings) : settings_(std::move(settings)) {}

 protected:
  zng_stream* stream() { return &stream_; }
  Settings& settings() { return settings_; }
  [[nodiscard]] bool is_open() const { return stream_.state != nullptr; }

  template <class Call>
  int run(Cursor& cursor, Call call) {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(cursor.input.data());
    stream_.avail_in = static_cast<std::uint32_t>(cursor.input.size());
    stream_.next_out = reinterpret_cast<std::uint8_t*>(cursor.room.data());
    stream_.avail_out = static_cast<std::uint32_t>(cursor.room.size());
    const int status = call();
    cursor.leave(stream_.avail_in, stream_.avail_out);
    return status;
  }

  int load_dictionary(decltype(&zng_deflateSetDictionary) load) {
    const auto& bytes = settings_.dictionary;
    return load(&stream_, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                static_cast<std::uint32_t>(bytes.size()));
  }

  // Z_BUF_ERROR is no fault: it only says that the call had nothing to do.
  [[nodiscard]] Attempt<Progress> interpret(int status, const Cursor& cursor, int flush) const {
    if (status == Z_STREAM_END) return Progress::ended;
    if (status != Z_OK && status != Z_BUF_ERROR) {
      return std::unexpected(
          Fault{status, {}, stream_.msg != nullptr ? stream_.msg : "zlib error"});
    }
    if (cursor.room.empty()) return Progress::needs_room;
    if (flush == Z_FINISH) return std::unexpected(Fault::truncated());
    return Progress::needs_input;
  }

 private:
  zng_stream stream_{};
  Settings settings_;
};

class Deflater final : public ZlibCodec {
 public:
  using ZlibCodec::ZlibCodec;
  ~Deflater() override { zng_deflateEnd(stream()); }

  Attempt<void> start() override {
    bulk_.reset();
    const Settings& wanted = settings();
    int status = is_open()
                     ? zng_deflateReset(stream())
                     : zng_deflateInit2(stream(), wanted.level, Z_DEFLATED, window_argument(wanted),
                                        wanted.memory_level, wanted.strategy);
    // The gzip format has no way to name a dictionary.
    if (status == Z_OK && !wanted.dictionary.empty() && wanted.format != Format::gzip) {
      status = load_dictionary(zng_deflateSetDictionary);
    }
    if (status != Z_OK) return std::unexpected(Fault::setup("Initialization failed"));
    return {};
  }

  void retune(int level, int strategy) override {
    settings().level = level;
    settings().strategy = strategy;
    retuned_ = bulk_ == nullptr;
    if (bulk_) bulk_->retune(level, strategy);
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    if (!bulk_ && cursor.input.size() >= bulk_threshold && suits_bulk()) {
      zng_deflateEnd(stream());
      bulk_ = make_bulk_deflater(settings().format);
    }
    if (bulk_) return bulk_->advance(cursor, flush);
    if (retuned_) {
      // Put off until now, since it may have a block to write first.
      Cursor held_back{{}, cursor.room};
      const int status = run(held_back, [&] {
        return zng_deflateParams(stream(), settings().level, settings().strategy);
      });
      cursor.room = held_back.room;
      if (status == Z_BUF_ERROR && cursor.room.empty()) return Progress::needs_room;
      retuned_ = false;
    }
    return interpret(run(cursor, [&] { return zng_deflate(stream(), flush); }), cursor, flush);
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const override {
    return !bulk_ || bulk_->is_quick(size, flush);
  }

  [[nodiscard]] std::size_t extra_memory() const override {
    return bulk_ ? bulk_->extra_memory() : 0;
  }

  [[nodiscard]] bool is_seamless() const override { return bulk_ && bulk_->is_seamless(); }

 private:
  // A stream whose first write is this large is left to the bulk deflater.
  static constexpr std::size_t bulk_threshold = std::size_t{16} << 10;

  bool suits_bulk() {
    const Settings& wanted = settings();
    const Settings usual;
    const bool untouched = stream()->total_in == 0 && stream()->total_out == 0 && !retuned_;
    return untouched && (wanted.level == usual.level || wanted.level == 6) &&
           wanted.strategy == usual.strategy && wanted.window_bits == usual.window_bits &&
           wanted.memory_level >= usual.memory_level && wanted.dictionary.empty();
  }

  std::unique_ptr<Codec> bulk_;
  bool retuned_ = false;
};

class Inflater final : public ZlibCodec {
 public:
  using ZlibCodec::ZlibCodec;
  ~Inflater() override { zng_inflateEnd(stream()); }

  Attempt<void> start() override {
    const Settings& wanted = settings();
    int status = is_open() ? zng_inflateReset(stream())
                           : zng_inflateInit2(stream(), window_argument(wanted));
    // A raw stream has no header with which to ask for its dictionary.
    if (status == Z_OK && !wanted.dictionary.empty() && wanted.format == Format::inflate_raw) {
      status = load_dictionary(zng_inflateSetDictionary);
    }
    if (status != Z_OK) return std::unexpected(Fault::setup("Initialization failed"));
    is_gzip_.reset();
    return {};
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    if (!is_gzip_ && !cursor.input.empty()) {
      const Format format = settings().format;
      is_gzip_ = format == Format::gunzip ||
                 (format == Format::unzip && cursor.input.front() == gzip_first_byte);
    }
    for (;;) {
      const int status = run(cursor, [&] { return zng_inflate(stream(), flush); });
      if (status == Z_NEED_DICT) {
        if (settings().dictionary.empty()) return refuse_dictionary("Missing dictionary");
        if (load_dictionary(zng_inflateSetDictionary) != Z_OK) {
          return refuse_dictionary("Bad dictionary");
        }
      } else if (status == Z_STREAM_END && has_next_member(cursor)) {
        zng_inflateReset(stream());
      } else if (status != Z_OK || cursor.input.empty() || cursor.room.empty()) {
        // Otherwise Z_BLOCK has stopped it between two blocks.
        return interpret(status, cursor, flush);
      }
    }
  }

 private:
  static std::unexpected<Fault> refuse_dictionary(const char* message) {
    return std::unexpected(Fault{Z_NEED_DICT, {}, message});
  }

  // Members may follow one another, and the last may be padded with zeros.
  bool has_next_member(const Cursor& cursor) {
    return is_gzip_.value_or(false) && !settings().single_member && !cursor.input.empty() &&
           cursor.input.front() != std::byte{0};
  }

  std::optional<bool> is_gzip_;  // Known from the first byte.
};

}  // namespace

std::unique_ptr<Codec> make_zlib(Settings settings) {
  const Format format = settings.format;
  if (format == Format::deflate || format == Format::gzip || format == Format::deflate_raw) {
    return std::make_unique<Deflater>(std::move(settings));
  }
  return std::make_unique<Inflater>(std::move(settings));
}

std::uint32_t crc32(std::span<const std::byte> data, std::uint32_t so_far) {
  // Given a null pointer, zlib forgets the sum so far.
  if (data.empty()) return so_far;
  return zng_crc32_z(so_far, reinterpret_cast<const std::uint8_t*>(data.data()), data.size());
}

}  // namespace gyre::compression
