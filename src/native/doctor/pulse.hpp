// What JavaScript keeps up to date in shared memory, so that the watchdog's thread knows it even
// when V8 answers no interrupt. lib/internal/doctor/pulse.ts describes each word.
#pragma once

#include <atomic>

#include "engine/held.hpp"

namespace gyre::doctor {

class Pulse {
 public:
  enum class Word : std::uint8_t {
    beat,
    draining,
    ticks,
    callback,
    request,
    immediates,
    armed,
    asked
  };

  Pulse(js::Held<std::int32_t> words, js::Held<double> times)
      : words_(std::move(words)), times_(std::move(times)) {
    GYRE_CHECK(words_.span().size() > std::to_underlying(Word::asked) && !times_.span().empty());
  }

  [[nodiscard]] std::int32_t operator[](Word word) const {
    return std::atomic_ref(words_[std::to_underlying(word)]).load(std::memory_order_relaxed);
  }
  void set(Word word, bool on) const {
    std::atomic_ref(words_[std::to_underlying(word)]).store(on ? 1 : 0);
  }
  // In milliseconds since the time origin.
  [[nodiscard]] double next_timer() const {
    return std::atomic_ref(times_[0]).load(std::memory_order_relaxed);
  }

 private:
  js::Held<std::int32_t> words_;
  js::Held<double> times_;
};

// The latest HTTP requests, as lib/internal/doctor/requests.ts writes them.
class RequestTable {
 public:
  RequestTable() = default;
  explicit RequestTable(js::Held<std::int32_t> words) : words_(std::move(words)) {}

  // "GET /report". Empty once the request has been answered, or its row reused.
  [[nodiscard]] std::string text_of(std::int32_t ticket) const {
    const std::size_t rows = words_.span().size() / row_words;
    if (ticket <= 0 || rows == 0) return {};
    const auto row = words_.span().subspan(ticket % rows * row_words, row_words);
    const auto bytes = std::as_bytes(row.subspan(2));
    const std::size_t size = std::min<std::size_t>(std::atomic_ref(row[1]), bytes.size());
    std::string text(reinterpret_cast<const char*>(bytes.data()), size);
    return std::atomic_ref(row[0]) == ticket ? text : "";
  }

 private:
  static constexpr std::size_t row_words = 32;
  js::Held<std::int32_t> words_;
};

}  // namespace gyre::doctor
