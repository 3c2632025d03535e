// What a run tells the process that explores it. It lies in memory that the two share, so what has
// been written survives a crash or a kill.
#pragma once

#include <algorithm>
#include <cstring>

#include "gyre/simulation.hpp"

namespace gyre::explorer {

// The first six are written by lib/internal/sim, which knows them by number.
enum class Note : std::uint8_t {
  created,    // Resource `id`, the `value`th to be described by `text`.
  called,     // Resource `id` is called back.
  destroyed,  // Resource `id` is called no more.
  timeout,    // The program has set a timer of `value` ms.
  ceiling,    // Delays of over `value` ms could trip a time-out that is not the program's.
  test_file,  // The path `text`.
  departure,  // Of Variation `id`, by amount `value`.
  outside,    // The run cannot control `text`.
};

struct Entry {
  Note note;
  std::uint32_t id;
  std::uint32_t value;
  std::string text;
};

class Logbook {
 public:
  Tally tally;
  std::optional<Hang> hang;

  // A full book keeps its beginning.
  void write(Note note, std::uint32_t id, std::uint32_t value, std::string_view text) {
    const Head head{note, id, value, static_cast<std::uint32_t>(text.size())};
    if (size_ + sizeof head + text.size() > pages_.size()) return;
    std::memcpy(pages_.data() + size_, &head, sizeof head);
    std::ranges::copy(text, pages_.data() + size_ + sizeof head);
    size_ += sizeof head + text.size();
  }

  [[nodiscard]] std::vector<Entry> read() const {
    std::vector<Entry> entries;
    for (const char* at = pages_.data(); at < pages_.data() + size_;) {
      Head head{};
      std::memcpy(&head, at, sizeof head);
      entries.push_back({head.note, head.id, head.value, {at + sizeof head, head.text_size}});
      at += sizeof head + head.text_size;
    }
    return entries;
  }

 private:
  struct Head {
    Note note;
    std::uint32_t id;
    std::uint32_t value;
    std::uint32_t text_size;
  };

  std::size_t size_ = 0;
  std::array<char, std::size_t{64} << 20U> pages_;  // Only those written to are ever backed.
};

}  // namespace gyre::explorer
