// gyre:native/zlib. A Coder runs a codec in steps, on the loop's thread or in the compress lane.
#include "engine/module.hpp"

#include "gyre/loop.hpp"
#include "native/zlib/codec.hpp"

namespace gyre {
namespace {

using compression::Attempt;
using compression::Codec;
using compression::Cursor;
using compression::Fault;
using compression::Format;
using compression::Progress;
using compression::Sharing;

// A step within both limits takes some microseconds, which is less than waking a thread.
constexpr std::size_t quick_input = 1024;
constexpr std::size_t scratch_size = std::size_t{128} << 10;

// About what a codec allocates. V8 is told, so that it collects streams that were never closed.
constexpr std::size_t footprint = std::size_t{256} << 10;

struct Refusal {
  int number = 0;
  std::string code;
  std::string message;

  static constexpr auto fields() {
    return std::tuple{js::Field{"errno", &Refusal::number}, js::Field{"code", &Refusal::code},
                      js::Field{"message", &Refusal::message}};
  }
};

// Most steps write little, and their output is copied from here into memory of just that size.
std::span<std::byte> scratch() {
  thread_local const auto memory =
      std::make_unique_for_overwrite<std::array<std::byte, scratch_size>>();
  return *memory;
}

class Coder final : public js::Native {
 public:
  static constexpr js::NativeType type{"Coder"};
  using Output = std::optional<js::Bytes>;

  Coder(js::Runtime& runtime, std::unique_ptr<Codec> codec)
      : Native(runtime, type), codec_(std::move(codec)) {
    report_memory();
  }
  ~Coder() override { release(); }

  // Takes input until it runs out or `limit` bytes have been written. What came before a fault is
  // still returned.
  js::Outcome<Output> step_here(std::span<const std::byte> input, int flush, std::size_t limit) {
    return check_idle().transform([&] {
      Output output = step(input, flush, limit, {});
      report_memory();
      return output;
    });
  }

  js::Outcome<void> step_in_lane(js::Held<const std::byte> input, int flush, std::size_t limit,
                                 bool more_follows, js::Request<Output> request) {
    return check_idle().transform([&] {
      const bool small = limit <= scratch_size && is_quick(input.span().size(), flush);
      busy_ = true;
      pin();
      js::submit(
          runtime(), StandardLane::compress, request,
          [lease = Lease(this), input = std::move(input), flush, limit,
           sharing = Sharing{helpers(), more_follows}] {
            return lease->step(input.span(), flush, limit, sharing);
          },
          small);
    });
  }

  [[nodiscard]] bool is_quick(std::size_t size, int flush) const {
    return !busy_ && codec_ != nullptr && size <= quick_input &&
           progress_ != Progress::needs_room && codec_->is_quick(size, flush);
  }

  [[nodiscard]] bool is_seamless() const {
    return !busy_ && codec_ != nullptr && codec_->is_seamless();
  }

  // These three tell of the last step.
  [[nodiscard]] std::size_t consumed() const { return consumed_; }
  [[nodiscard]] bool needs_room() const { return progress_ == Progress::needs_room; }
  [[nodiscard]] std::optional<Refusal> fault() const {
    if (busy_ || progress_) return std::nullopt;
    return Refusal{progress_.error().number, progress_.error().code, progress_.error().message};
  }

  js::Outcome<void> reset() {
    if (busy_) return refuse("Cannot reset zlib stream while a write is in progress");
    return check_idle().transform([&] {
      progress_ = codec_->start().transform([] { return Progress::needs_input; });
      if (!progress_) release();
    });
  }

  js::Outcome<void> retune(int level, int strategy) {
    return check_idle().transform([&] { codec_->retune(level, strategy); });
  }

  void close() {
    closed_ = true;
    if (!busy_) release();
  }

 private:
  // The codec is the pool's until this is destroyed, on the loop's thread.
  struct EndLease {
    void operator()(Coder* coder) const {
      coder->busy_ = false;
      if (coder->closed_) coder->release();
      coder->report_memory();
      coder->unpin();
    }
  };
  using Lease = std::unique_ptr<Coder, EndLease>;

  static std::unexpected<js::Failure> refuse(const char* message) {
    return std::unexpected(js::Failure{"ERR_INVALID_STATE", message});
  }

  [[nodiscard]] js::Outcome<void> check_idle() const {
    if (closed_ || codec_ == nullptr) return refuse("zlib binding closed");
    if (busy_) return refuse("A write is already in progress");
    return {};
  }

  // Node's one queue has no threads to spare, and a replay must not depend on any.
  [[nodiscard]] Lane* helpers() const {
    const bool simulated = runtime().loop().simulated();
    if (simulated || runtime().pool().mode() != PoolMode::lanes) return nullptr;
    return &runtime().pool().lane(StandardLane::compress);
  }

  void release() {
    codec_.reset();
    report_memory();
  }

  void report_memory() {
    const auto held = static_cast<std::int64_t>(codec_ ? footprint + codec_->extra_memory() : 0);
    const std::int64_t change = held - std::exchange(reported_, held);
    if (change != 0) runtime().isolate()->AdjustAmountOfExternalAllocatedMemory(change);
  }

  // Returns how much of `room` it has filled.
  std::size_t fill(std::span<const std::byte> input, int flush, std::span<std::byte> room,
                   Sharing sharing) {
    Cursor cursor{{}, room, sharing};
    bool whole = false;
    do {
      const auto rest = input.subspan(consumed_);
      whole = rest.size() <= Codec::largest_span;
      cursor.input = rest.first(std::min(rest.size(), Codec::largest_span));
      const std::size_t offered = cursor.input.size();
      progress_ = codec_->advance(cursor, whole ? flush : 0);
      consumed_ += offered - cursor.input.size();
    } while (!whole && progress_ == Progress::needs_input);
    return room.size() - cursor.room.size();
  }

  Output step(std::span<const std::byte> input, int flush, std::size_t limit, Sharing sharing) {
    consumed_ = 0;
    const auto first = scratch().first(std::min(limit, scratch_size));
    std::size_t size = fill(input, flush, first, sharing);
    if (size == 0) return std::nullopt;
    js::Bytes output(first.first(size));
    while (progress_ == Progress::needs_room && size < limit) {
      const std::size_t more = std::min({size, limit - size, Codec::largest_span});
      if (!output.resize(size + more)) {
        progress_ = std::unexpected(Fault::out_of_memory());
        return std::nullopt;
      }
      size += fill(input, flush, output.span().subspan(size), sharing);
    }
    GYRE_CHECK(output.resize(size));
    return output;
  }

  std::unique_ptr<Codec> codec_;
  Attempt<Progress> progress_ = Progress::needs_input;
  std::size_t consumed_ = 0;
  std::int64_t reported_ = 0;
  bool busy_ = false;
  bool closed_ = false;
};

js::Outcome<std::unique_ptr<Coder>> open(js::Runtime& runtime, compression::Settings settings,
                                         std::unique_ptr<Codec> (*make)(compression::Settings),
                                         std::span<const std::byte> dictionary) {
  settings.dictionary.assign(dictionary.begin(), dictionary.end());
  auto codec = make(std::move(settings));
  if (auto started = codec->start(); !started) {
    return std::unexpected(js::Failure{"ERR_ZLIB_INITIALIZATION_FAILED", started.error().message});
  }
  return std::make_unique<Coder>(runtime, std::move(codec));
}

js::Outcome<std::unique_ptr<Coder>> open_zlib(js::Runtime& runtime, Format format, int level,
                                              int window_bits, int memory_level, int strategy,
                                              bool single_member,
                                              std::span<const std::byte> dictionary) {
  compression::Settings settings;
  settings.format = format;
  settings.level = level;
  settings.window_bits = window_bits;
  settings.memory_level = memory_level;
  settings.strategy = strategy;
  settings.single_member = single_member;
  return open(runtime, std::move(settings), compression::make_zlib, dictionary);
}

// Brotli and Zstandard, which are set up by numbered parameters.
js::Outcome<std::unique_ptr<Coder>> open_with_parameters(
    js::Runtime& runtime, Format format, std::vector<std::pair<int, std::int64_t>> parameters,
    std::optional<std::uint64_t> pledged_size, std::span<const std::byte> dictionary) {
  compression::Settings settings;
  settings.format = format;
  settings.parameters = std::move(parameters);
  settings.pledged_size = pledged_size;
  const bool is_zstd = format == Format::zstd_compress || format == Format::zstd_decompress;
  return open(runtime, std::move(settings),
              is_zstd ? compression::make_zstd : compression::make_brotli, dictionary);
}

}  // namespace

void define_zlib(js::Module& module) {
  module.function<&open_zlib>("openZlib");
  module.function<&open_with_parameters>("openWithParameters");
  module.function<&Coder::step_here>("stepSync");
  module.function<&Coder::step_in_lane>("step");
  module.function<&Coder::is_quick>("isQuick");
  module.function<&Coder::is_seamless>("isSeamless");
  module.function<&Coder::consumed>("consumed");
  module.function<&Coder::needs_room>("needsRoom");
  module.function<&Coder::fault>("fault");
  module.function<&Coder::reset>("reset");
  module.function<&Coder::retune>("retune");
  module.function<&Coder::close>("close");
  module.function<&compression::crc32>("crc32");
}

}  // namespace gyre
