#include "native/zlib/match_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gyre::compression {
namespace {

constexpr std::size_t shortest_match = 4;
// A match this long is taken without asking whether a better one starts a byte later.
constexpr std::size_t good_match = 32;
// Of a longer match, only this many places at each end are entered in the tables.
constexpr std::size_t entered_edge = 64;
// What putting a match off by a byte must gain, in the units of worth().
constexpr int literal_cost = 2;
// After this many places in a row without a match, the search starts to skip.
constexpr std::size_t patience = 128;

std::uint64_t word_at(const std::uint8_t* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

struct Found {
  std::size_t length = 0;
  std::size_t distance = 0;
};

// Roughly the bits that a match saves: a far one costs more of them to write down.
int worth(Found found) {
  return (4 * static_cast<int>(found.length)) - std::bit_width(found.distance);
}

}  // namespace

// One pass over a block.
class MatchFinder::Search {
 public:
  explicit Search(MatchFinder& finder)
      : finder_(finder), text_(finder.text_.data()), end_(finder.end_), origin_(finder.origin_) {}

  void run(std::size_t start) {
    std::size_t covered = start;
    for (std::size_t at = start; at + shortest_match <= end_;) {
      Found best = probe(at);
      std::size_t entered = at + 1;
      if (best.length < shortest_match) {
        at += 1 + ((at - covered) / patience);
        continue;
      }
      while (best.length < good_match) {
        const Found later = probe(entered++);
        if (later.length < shortest_match || worth(later) <= worth(best) + literal_cost) break;
        best = later;
        at++;
      }
      while (at > covered && at > best.distance && best.length < longest_match &&
             text_[at - 1] == text_[at - 1 - best.distance]) {
        at--;
        best.length++;
      }
      finder_.matches_.push_back({static_cast<std::uint32_t>(at - covered),
                                  static_cast<std::uint16_t>(best.length),
                                  static_cast<std::uint16_t>(best.distance)});
      at = covered = at + best.length;
      enter_range(entered, at);
    }
  }

 private:
  template <unsigned bytes>
  static std::size_t hash(std::uint64_t word) {
    return ((word << (64 - (8 * bytes))) * 0x9e3779b97f4a7c15U) >> (64 - table_bits);
  }

  struct Candidates {
    std::uint32_t long_ones;
    std::uint32_t short_ones;
  };

  // Enters a place in both tables, and returns what they held for it.
  Candidates enter(std::size_t at) {
    const std::uint64_t word = word_at(text_ + at);
    const auto place = static_cast<std::uint16_t>(origin_ + at);
    std::uint32_t& long_slot = finder_.long_table_[hash<8>(word)];
    std::uint32_t& short_slot = finder_.short_table_[hash<4>(word)];
    const Candidates before{long_slot, short_slot};
    long_slot = (long_slot << 16) | place;
    short_slot = (short_slot << 16) | place;
    return before;
  }

  void enter_range(std::size_t from, std::size_t to) {
    if (from + (2 * entered_edge) < to) {
      for (std::size_t i = 0; i < entered_edge; i++) enter(from + i);
      from = to - entered_edge;
    }
    for (; from < to; from++) enter(from);
  }

  Found probe(std::size_t at) {
    const Candidates candidates = enter(at);
    const Found found = better_of(at, candidates.long_ones);
    return found.length >= shortest_match ? found : better_of(at, candidates.short_ones);
  }

  [[nodiscard]] Found better_of(std::size_t at, std::uint32_t pair) const {
    const Found newer = compare(at, pair);
    if (newer.distance == 0) return newer;
    const Found older = compare(at, pair >> 16);
    return older.length > newer.length ? older : newer;
  }

  [[nodiscard]] Found compare(std::size_t at, std::uint32_t candidate) const {
    const std::size_t distance = static_cast<std::uint16_t>(origin_ + at - candidate);
    if (distance - 1 >= std::min(at, deflate_window)) return {};
    const std::size_t limit = std::min(longest_match, end_ - at);
    for (std::size_t length = 0; length < limit; length += 8) {
      const std::uint8_t* here = text_ + at + length;
      if (const std::uint64_t difference = word_at(here) ^ word_at(here - distance)) {
        const auto same = static_cast<std::size_t>(std::countr_zero(difference)) / 8;
        return {std::min(length + same, limit), distance};
      }
    }
    return {limit, distance};
  }

  MatchFinder& finder_;
  const std::uint8_t* text_;
  std::size_t end_;
  std::size_t origin_;
};

std::size_t MatchFinder::gather(std::span<const std::byte> input) {
  const auto taken = input.first(std::min(input.size(), largest_block - (end_ - start_)));
  std::ranges::copy(taken, std::as_writable_bytes(std::span(text_)).subspan(end_).begin());
  end_ += taken.size();
  return taken.size();
}

std::span<const Match> MatchFinder::search() {
  matches_.clear();
  Search(*this).run(start_);
  return matches_;
}

void MatchFinder::next_block() {
  // Twice the window may pile up, so that small blocks do not each pay for a move.
  if (end_ > 2 * deflate_window) {
    const std::size_t dropped = end_ - deflate_window;
    std::memmove(text_.data(), text_.data() + dropped, deflate_window);
    origin_ = static_cast<std::uint16_t>(origin_ + dropped);
    end_ = deflate_window;
  }
  start_ = end_;
}

}  // namespace gyre::compression
