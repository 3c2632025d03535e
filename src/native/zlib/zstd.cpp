// The Zstandard format.
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "native/zlib/codec.hpp"

namespace gyre::compression {
namespace {

bool failed(std::size_t result) { return ZSTD_isError(result) != 0; }

std::unexpected<Fault> fault_of(std::size_t result) {
  return std::unexpected(Fault{ZSTD_getErrorCode(result), {}, ZSTD_getErrorName(result)});
}

std::unexpected<Fault> refuse(const char* message) {
  return std::unexpected(Fault::setup(message));
}

template <class Call>
std::size_t run(Cursor& cursor, Call call) {
  ZSTD_inBuffer in{cursor.input.data(), cursor.input.size(), 0};
  ZSTD_outBuffer out{cursor.room.data(), cursor.room.size(), 0};
  const std::size_t result = call(&out, &in);
  cursor.leave(in.size - in.pos, out.size - out.pos);
  return result;
}

// Whether the bytes, however few, could be the start of a frame or of a skippable one.
bool opens_frame(std::span<const std::byte> input) {
  std::uint32_t magic = 0;
  std::uint32_t known = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(input.size(), 4); i++) {
    magic |= std::to_integer<std::uint32_t>(input[i]) << (8 * i);
    known |= 0xffU << (8 * i);
  }
  return known != 0 &&
         (magic == (ZSTD_MAGICNUMBER & known) ||
          (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == (ZSTD_MAGIC_SKIPPABLE_START & known));
}

class Compressor final : public Codec {
 public:
  explicit Compressor(Settings settings) : settings_(std::move(settings)) {}

  Attempt<void> start() override {
    meter_ = {};
    ended_ = false;
    context_.reset(ZSTD_createCCtx());
    if (context_ == nullptr) return refuse("Could not initialize zstd instance");
    for (auto [key, value] : settings_.parameters) {
      const auto parameter = static_cast<ZSTD_cParameter>(key);
      if (failed(ZSTD_CCtx_setParameter(context_.get(), parameter, static_cast<int>(value)))) {
        return refuse("Setting parameter failed");
      }
    }
    const auto& dictionary = settings_.dictionary;
    if (failed(ZSTD_CCtx_loadDictionary(context_.get(), dictionary.data(), dictionary.size()))) {
      return refuse("Failed to load dictionary");
    }
    ZSTD_CCtx_setPledgedSrcSize(context_.get(),
                                settings_.pledged_size.value_or(ZSTD_CONTENTSIZE_UNKNOWN));
    fed_ = 0;
    return {};
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    // Ending a frame twice would add an empty one.
    if (ended_ && cursor.input.empty()) return Progress::ended;
    const auto directive = static_cast<ZSTD_EndDirective>(std::clamp<int>(flush, 0, ZSTD_e_end));
    // When its first call is also its last, the library overlooks the pledge.
    if (directive == ZSTD_e_end && fed_ == 0 &&
        settings_.pledged_size.value_or(cursor.input.size()) != cursor.input.size()) {
      return std::unexpected(
          Fault{ZSTD_error_srcSize_wrong, {}, ZSTD_getErrorString(ZSTD_error_srcSize_wrong)});
    }
    for (;;) {
      const std::size_t before = cursor.input.size();
      const std::size_t unflushed = run(cursor, [&](auto* out, auto* in) {
        return ZSTD_compressStream2(context_.get(), out, in, directive);
      });
      if (failed(unflushed)) return fault_of(unflushed);
      fed_ += before - cursor.input.size();
      meter_.record(before - cursor.input.size(), flush);
      const bool done = cursor.input.empty() && (directive == ZSTD_e_continue || unflushed == 0);
      ended_ = done && directive == ZSTD_e_end;
      if (ended_) return Progress::ended;
      if (cursor.room.empty()) return Progress::needs_room;
      if (done) return Progress::needs_input;
    }
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const override {
    return meter_.only_gathers(size, flush);
  }

 private:
  Settings settings_;
  Owned<ZSTD_CCtx, ZSTD_freeCCtx> context_;
  BlockMeter meter_;
  std::uint64_t fed_ = 0;
  bool ended_ = false;
};

class Decompressor final : public Codec {
 public:
  explicit Decompressor(Settings settings) : settings_(std::move(settings)) {}

  Attempt<void> start() override {
    between_frames_ = false;
    context_.reset(ZSTD_createDCtx());
    if (context_ == nullptr) return refuse("Could not initialize zstd instance");
    for (auto [key, value] : settings_.parameters) {
      const auto parameter = static_cast<ZSTD_dParameter>(key);
      if (failed(ZSTD_DCtx_setParameter(context_.get(), parameter, static_cast<int>(value)))) {
        return refuse("Setting parameter failed");
      }
    }
    const auto& dictionary = settings_.dictionary;
    if (failed(ZSTD_DCtx_loadDictionary(context_.get(), dictionary.data(), dictionary.size()))) {
      return refuse("Failed to load dictionary");
    }
    return {};
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    for (;;) {
      if (between_frames_ && !opens_frame(cursor.input)) return Progress::ended;
      const std::size_t expected = run(cursor, [&](auto* out, auto* in) {
        return ZSTD_decompressStream(context_.get(), out, in);
      });
      if (failed(expected)) return fault_of(expected);
      between_frames_ = expected == 0;
      if (between_frames_) continue;
      if (cursor.room.empty()) return Progress::needs_room;
      if (!cursor.input.empty()) continue;
      if (flush == ZSTD_e_end) return std::unexpected(Fault::truncated());
      return Progress::needs_input;
    }
  }

 private:
  Settings settings_;
  Owned<ZSTD_DCtx, ZSTD_freeDCtx> context_;
  bool between_frames_ = false;
};

}  // namespace

std::unique_ptr<Codec> make_zstd(Settings settings) {
  if (settings.format == Format::zstd_compress) {
    return std::make_unique<Compressor>(std::move(settings));
  }
  return std::make_unique<Decompressor>(std::move(settings));
}

}  // namespace gyre::compression
