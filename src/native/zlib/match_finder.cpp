#include "native/zlib/match_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace gyre::compression {
namespace {

constexpr std::size_t shortest_match = 4;
// A match this long is taken without asking whether a better one starts a byte later.
constexpr std::size_t good_match = 32;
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

// One pass over a block. It is inlined whole, so that its members stay in registers.
class MatchFinder::Search {
 public:
  explicit Search(MatchFinder& finder)
      : finder_(finder), text_(finder.text_.data()), end_(finder.end_), origin_(finder.origin_) {}

  [[gnu::always_inline]] void run(std::size_t start) {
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

  // Enters history, at every second place as enter_range() does.
  void skim() {
    for (std::size_t at = 0; at + shortest_match <= end_; at += 2) enter(at);
  }

 private:
  // Enters a place under its first `bytes` bytes, and returns what the table held for those.
  template <unsigned bytes>
  [[gnu::always_inline]] std::uint32_t enter_in(Table& table, std::size_t at) {
    constexpr std::uint64_t scatter = 0x9e3779b97f4a7c15U << (64 - (8 * bytes));
    std::uint32_t& slot = table[(word_at(text_ + at) * scatter) >> (64 - table_bits)];
    return std::exchange(slot, (slot << 16) | static_cast<std::uint16_t>(origin_ + at));
  }

  struct Candidates {
    std::uint32_t long_ones;
    std::uint32_t short_ones;
  };

  [[gnu::always_inline]] Candidates enter(std::size_t at) {
    return {enter_in<8>(finder_.long_table_, at), enter_in<4>(finder_.short_table_, at)};
  }

  // What a match covers has been seen before, so every second place will do: a later match that is
  // found a byte late is extended backwards.
  [[gnu::always_inline]] void enter_range(std::size_t from, std::size_t to) {
    if (from + 4 <= to) {
      for (enter(from++); from + 2 < to; from += 2) enter_in<8>(finder_.long_table_, from);
      enter(to - 2);
      enter(to - 1);
      return;
    }
    for (; from < to; from++) enter(from);
  }

  [[gnu::always_inline]] Found probe(std::size_t at) {
    const Candidates candidates = enter(at);
    const Found found = better_of(at, candidates.long_ones);
    return found.length >= shortest_match ? found : better_of(at, candidates.short_ones);
  }

  [[nodiscard, gnu::always_inline]] Found better_of(std::size_t at, std::uint32_t pair) const {
    const Found newer = compare(at, pair);
    if (newer.distance == 0) return newer;
    const Found older = compare(at, pair >> 16);
    return older.length > newer.length ? older : newer;
  }

  [[nodiscard, gnu::always_inline]] Found compare(std::size_t at, std::uint32_t candidate) const {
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

GYRE_BIT_HEAVY std::span<const Match> MatchFinder::search() {
  matches_.clear();
  Search(*this).run(start_);
  return matches_;
}

void MatchFinder::resume_after(std::span<const std::uint8_t> history) {
  forget();
  gather(std::as_bytes(history));
  Search(*this).skim();
  next_block();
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
