// The Brotli format.
#include <brotli/decode.h>
#include <brotli/encode.h>

#include "native/zlib/codec.hpp"

namespace gyre::compression {
namespace {

// A Cursor as the four variables that Brotli moves along.
struct Pointers {
  explicit Pointers(const Cursor& cursor)
      : in(reinterpret_cast<const std::uint8_t*>(cursor.input.data())),
        in_size(cursor.input.size()),
        out(reinterpret_cast<std::uint8_t*>(cursor.room.data())),
        out_size(cursor.room.size()) {}

  const std::uint8_t* in;
  std::size_t in_size;
  std::uint8_t* out;
  std::size_t out_size;
};

const std::uint8_t* dictionary_of(const Settings& settings) {
  return reinterpret_cast<const std::uint8_t*>(settings.dictionary.data());
}

Attempt<void> started(bool succeeded) {
  if (succeeded) return {};
  return std::unexpected(Fault::setup("Initialization failed"));
}

class Encoder final : public Codec {
 public:
  explicit Encoder(Settings settings) : settings_(std::move(settings)) {}

  Attempt<void> start() override {
    meter_ = {};
    state_.reset(BrotliEncoderCreateInstance(nullptr, nullptr, nullptr));
    bool fine = state_ != nullptr;
    for (auto [key, value] : settings_.parameters) {
      fine = fine && key <= BROTLI_PARAM_STREAM_OFFSET &&
             BrotliEncoderSetParameter(state_.get(), static_cast<BrotliEncoderParameter>(key),
                                       static_cast<std::uint32_t>(value)) != 0;
    }
    if (!fine || settings_.dictionary.empty()) return started(fine);
    dictionary_.reset(BrotliEncoderPrepareDictionary(
        BROTLI_SHARED_DICTIONARY_RAW, settings_.dictionary.size(), dictionary_of(settings_),
        BROTLI_MAX_QUALITY, nullptr, nullptr, nullptr));
    return started(dictionary_ != nullptr &&
                   BrotliEncoderAttachPreparedDictionary(state_.get(), dictionary_.get()) != 0);
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    Pointers at(cursor);
    const bool fine =
        flush >= 0 && flush <= BROTLI_OPERATION_EMIT_METADATA &&
        BrotliEncoderCompressStream(state_.get(), static_cast<BrotliEncoderOperation>(flush),
                                    &at.in_size, &at.in, &at.out_size, &at.out, nullptr) != 0;
    meter_.record(cursor.input.size() - at.in_size, flush);
    cursor.leave(at.in_size, at.out_size);
    if (!fine) {
      return std::unexpected(Fault{-1, "ERR_BROTLI_COMPRESSION_FAILED", "Compression failed"});
    }
    if (BrotliEncoderIsFinished(state_.get()) != 0) return Progress::ended;
    return cursor.room.empty() ? Progress::needs_room : Progress::needs_input;
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const override {
    return meter_.only_gathers(size, flush);
  }

 private:
  Settings settings_;
  Owned<BrotliEncoderPreparedDictionary, BrotliEncoderDestroyPreparedDictionary> dictionary_;
  Owned<BrotliEncoderState, BrotliEncoderDestroyInstance> state_;
  BlockMeter meter_;
};

class Decoder final : public Codec {
 public:
  explicit Decoder(Settings settings) : settings_(std::move(settings)) {}

  Attempt<void> start() override {
    state_.reset(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr));
    bool fine = state_ != nullptr;
    for (auto [key, value] : settings_.parameters) {
      fine = fine && key <= BROTLI_DECODER_PARAM_LARGE_WINDOW &&
             BrotliDecoderSetParameter(state_.get(), static_cast<BrotliDecoderParameter>(key),
                                       static_cast<std::uint32_t>(value)) != 0;
    }
    if (!fine || settings_.dictionary.empty()) return started(fine);
    return started(BrotliDecoderAttachDictionary(state_.get(), BROTLI_SHARED_DICTIONARY_RAW,
                                                 settings_.dictionary.size(),
                                                 dictionary_of(settings_)) != 0);
  }

  Attempt<Progress> advance(Cursor& cursor, int flush) override {
    Pointers at(cursor);
    const auto result = BrotliDecoderDecompressStream(state_.get(), &at.in_size, &at.in,
                                                      &at.out_size, &at.out, nullptr);
    cursor.leave(at.in_size, at.out_size);
    if (result == BROTLI_DECODER_RESULT_SUCCESS) return Progress::ended;
    if (result == BROTLI_DECODER_RESULT_ERROR) {
      const auto code = BrotliDecoderGetErrorCode(state_.get());
      return std::unexpected(Fault{code, std::string("ERR_") + BrotliDecoderErrorString(code),
                                   "Decompression failed"});
    }
    // It may ask for input while it still holds output.
    if (cursor.room.empty()) return Progress::needs_room;
    if (flush == BROTLI_OPERATION_FINISH) return std::unexpected(Fault::truncated());
    return Progress::needs_input;
  }

  // A few bytes can fill its whole window, of 16 MiB, before any is handed out.
  [[nodiscard]] bool is_quick(std::size_t size, int /*flush*/) const override { return size == 0; }

 private:
  Settings settings_;
  Owned<BrotliDecoderState, BrotliDecoderDestroyInstance> state_;
};

}  // namespace

std::unique_ptr<Codec> make_brotli(Settings settings) {
  if (settings.format == Format::brotli_encode)
    return std::make_unique<Encoder>(std::move(settings));
  return std::make_unique<Decoder>(std::move(settings));
}

}  // namespace gyre::compression
