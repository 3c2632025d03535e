#include "native/zlib/deflate_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "gyre/check.hpp"
#include "native/zlib/huffman.hpp"

namespace gyre::compression {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t end_of_block = 256;
constexpr std::size_t largest_stored = 65535;
// No block is written larger than its stored form. This covers that form's headers, a sync marker,
// and the eight bytes that Bits stores at a time.
constexpr std::size_t overhead = 64;

enum BlockKind : std::uint8_t { stored = 0, fixed = 1, dynamic = 2 };

class Bits {
 public:
  Bits(std::uint8_t* at, std::uint64_t held, unsigned count)
      : at_(at), held_(held), count_(count) {}

  // At most 56 bits may be added between two calls of store().
  void add(std::uint64_t bits, unsigned count) {
    held_ |= bits << count_;
    count_ += count;
  }
  void add_symbol(const HuffmanCode& code, std::size_t symbol) {
    add(code.bits(symbol), code.length(symbol));
  }
  void store() {
    std::memcpy(at_, &held_, sizeof held_);
    at_ += count_ / 8;
    held_ >>= count_ & ~7U;
    count_ %= 8;
  }
  void put(std::uint64_t bits, unsigned count) {
    add(bits, count);
    store();
  }
  void align() { put(0, (8 - count_) % 8); }
  void copy(std::span<const std::uint8_t> bytes) { at_ = std::ranges::copy(bytes, at_).out; }

  [[nodiscard]] std::uint8_t* at() const { return at_; }
  [[nodiscard]] std::uint64_t held() const { return held_; }
  [[nodiscard]] unsigned count() const { return count_; }

 private:
  std::uint8_t* at_;
  std::uint64_t held_;
  unsigned count_;
};

// A number as a symbol, and the extra bits that pick it from the symbol's range.
struct Coded {
  std::uint16_t symbol;
  std::uint16_t extra;
  std::uint8_t extra_count;
};

// Ranges double in size after every 2^`kept` symbols.
constexpr Coded split(unsigned value, unsigned kept, unsigned first_symbol) {
  const auto extra_count = static_cast<unsigned>(std::bit_width((value >> kept) | 1U)) - 1;
  return {static_cast<std::uint16_t>(first_symbol + (extra_count << kept) + (value >> extra_count)),
          static_cast<std::uint16_t>(value & ((1U << extra_count) - 1)),
          static_cast<std::uint8_t>(extra_count)};
}

constexpr Coded code_distance(unsigned distance) { return split(distance - 1, 1, 0); }

constexpr auto coded_lengths = [] {
  std::array<Coded, longest_match + 1> table{};
  for (unsigned length = 3; length < longest_match; length++)
    table[length] = split(length - 3, 2, 257);
  table[longest_match] = {285, 0, 0};
  return table;
}();

struct Counts {
  std::array<std::uint32_t, 286> symbols{};  // Literals, the end of the block, and lengths.
  std::array<std::uint32_t, 30> distances{};
  std::size_t extra_bits = 0;

  Counts(std::span<const std::uint8_t> text, std::span<const Match> matches) {
    tally(text, matches);
  }

  GYRE_BIT_HEAVY void tally(std::span<const std::uint8_t> text, std::span<const Match> matches) {
    for (const Match& match : matches) {
      for (const std::uint8_t byte : text.first(match.literals)) symbols[byte]++;
      text = text.subspan(match.literals + match.length);
      const Coded length = coded_lengths[match.length];
      const Coded distance = code_distance(match.distance);
      symbols[length.symbol]++;
      distances[distance.symbol]++;
      extra_bits += length.extra_count + distance.extra_count;
    }
    for (const std::uint8_t byte : text) symbols[byte]++;
    symbols[end_of_block] = 1;
  }
};

struct Codes {
  HuffmanCode symbols;
  HuffmanCode distances;

  [[nodiscard]] std::size_t cost(const Counts& counts) const {
    return symbols.cost(counts.symbols) + distances.cost(counts.distances) + counts.extra_bits;
  }
};

const Codes& fixed_codes() {
  static const Codes codes = [] {
    std::array<std::uint8_t, 288> symbols{};
    symbols.fill(8);
    std::fill(symbols.begin() + 144, symbols.begin() + 256, 9);
    std::fill(symbols.begin() + 256, symbols.begin() + 280, 7);
    std::array<std::uint8_t, 32> distances{};
    distances.fill(5);
    return Codes{HuffmanCode::with_lengths(symbols), HuffmanCode::with_lengths(distances)};
  }();
  return codes;
}

// How a dynamic block describes its codes: their lengths, run-length coded under a third code.
class Preamble {
 public:
  explicit Preamble(const Codes& codes) {
    while (codes.symbols.length(symbol_count_ - 1) == 0) symbol_count_--;
    while (codes.distances.length(distance_count_ - 1) == 0) distance_count_--;
    std::vector<std::uint8_t> lengths;
    lengths.reserve(symbol_count_ + distance_count_);
    for (unsigned i = 0; i < symbol_count_; i++) lengths.push_back(codes.symbols.length(i));
    for (unsigned i = 0; i < distance_count_; i++) lengths.push_back(codes.distances.length(i));
    for (std::size_t at = 0; at < lengths.size();) at += add_run(lengths, at);

    std::array<std::uint32_t, order.size()> counts{};
    for (const Coded& item : items_) counts[item.symbol]++;
    code_ = HuffmanCode::fitted(counts, 7);
    while (listed_ > 4 && code_.length(order[listed_ - 1]) == 0) listed_--;
  }

  [[nodiscard]] std::size_t cost() const {
    std::size_t total = 14 + (std::size_t{3} * listed_);
    for (const Coded& item : items_) total += code_.length(item.symbol) + item.extra_count;
    return total;
  }

  void write(Bits& bits) const {
    bits.put(symbol_count_ - 257, 5);
    bits.put(distance_count_ - 1, 5);
    bits.put(listed_ - 4, 4);
    for (unsigned i = 0; i < listed_; i++) bits.put(code_.length(order[i]), 3);
    for (const Coded& item : items_) {
      bits.add_symbol(code_, item.symbol);
      bits.put(item.extra, item.extra_count);
    }
  }

 private:
  static constexpr std::array<std::uint8_t, 19> order{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                      11, 4,  12, 3, 13, 2, 14, 1, 15};

  // Returns how many lengths the item it adds stands for.
  std::size_t add_run(std::span<const std::uint8_t> lengths, std::size_t at) {
    const std::uint8_t length = lengths[at];
    const std::size_t most = std::min<std::size_t>(length == 0 ? 138 : 6, lengths.size() - at);
    std::uint16_t run = 1;
    while (run < most && lengths[at + run] == length) run++;
    const bool repeats = at > 0 && lengths[at - 1] == length;
    if (run < 3 || (length != 0 && !repeats)) {
      items_.push_back({length, 0, 0});
      return 1;
    }
    if (run >= 11) {
      items_.push_back({18, static_cast<std::uint16_t>(run - 11), 7});
    } else if (length == 0) {
      items_.push_back({17, static_cast<std::uint16_t>(run - 3), 3});
    } else {
      items_.push_back({16, static_cast<std::uint16_t>(run - 3), 2});
    }
    return run;
  }

  unsigned symbol_count_ = 286;
  unsigned distance_count_ = 30;
  unsigned listed_ = order.size();
  std::vector<Coded> items_;
  HuffmanCode code_;
};

// Takes and returns the writer by value, which lets it live in registers.
GYRE_BIT_HEAVY Bits write_coded(Bits bits, const Codes& codes, std::span<const std::uint8_t> text,
                                std::span<const Match> matches) {
  auto write_literals = [&](std::size_t count) {
    for (const std::uint8_t byte : text.first(count)) {
      bits.add_symbol(codes.symbols, byte);
      bits.store();
    }
  };
  for (const Match& match : matches) {
    write_literals(match.literals);
    text = text.subspan(match.literals + match.length);
    const Coded length = coded_lengths[match.length];
    const Coded distance = code_distance(match.distance);
    bits.add_symbol(codes.symbols, length.symbol);
    bits.add(length.extra, length.extra_count);
    bits.add_symbol(codes.distances, distance.symbol);
    bits.put(distance.extra, distance.extra_count);
  }
  write_literals(text.size());
  bits.add_symbol(codes.symbols, end_of_block);
  bits.store();
  return bits;
}

void write_header(Bits& bits, BlockKind kind, bool last) {
  bits.put((unsigned{kind} << 1) | (last ? 1U : 0U), 3);
}

void write_stored(Bits& bits, std::span<const std::uint8_t> text, bool last) {
  do {
    const std::size_t size = std::min(text.size(), largest_stored);
    write_header(bits, stored, last && size == text.size());
    bits.align();
    bits.put(size | ((size ^ 0xffff) << 16), 32);
    bits.copy(text.first(size));
    text = text.subspan(size);
  } while (!text.empty());
}

void write_smallest(Bits& bits, std::span<const std::uint8_t> text, std::span<const Match> matches,
                    bool last) {
  const Counts counts(text, matches);
  const Codes fitted{HuffmanCode::fitted(counts.symbols, HuffmanCode::max_length),
                     HuffmanCode::fitted(counts.distances, HuffmanCode::max_length)};
  const Preamble preamble(fitted);
  const std::size_t dynamic_cost = preamble.cost() + fitted.cost(counts);
  const std::size_t fixed_cost = fixed_codes().cost(counts);
  if (std::min(dynamic_cost, fixed_cost) >= 8 * (text.size() + 4)) {
    write_stored(bits, text, last);
  } else if (fixed_cost <= dynamic_cost) {
    write_header(bits, fixed, last);
    bits = write_coded(bits, fixed_codes(), text, matches);
  } else {
    write_header(bits, dynamic, last);
    preamble.write(bits);
    bits = write_coded(bits, fitted, text, matches);
  }
  if (last) bits.align();
}

}  // namespace

BlockWriter::BlockWriter() : output_(largest_block + overhead) {}

template <class Write>
void BlockWriter::refill(Write write) {
  GYRE_CHECK(!has_output());
  Bits bits(output_.data(), spare_bits_, spare_count_);
  write(bits);
  taken_ = 0;
  size_ = static_cast<std::size_t>(bits.at() - output_.data());
  spare_bits_ = bits.held();
  spare_count_ = bits.count();
}

void BlockWriter::write(std::span<const std::uint8_t> text, std::span<const Match> matches,
                        bool last) {
  GYRE_CHECK(text.size() <= largest_block);
  refill([&](Bits& bits) { write_smallest(bits, text, matches, last); });
}

void BlockWriter::write_sync_marker() {
  refill([](Bits& bits) { write_stored(bits, {}, false); });
}

std::span<const std::uint8_t> BlockWriter::take_all() {
  return std::span(output_).first(size_).subspan(std::exchange(taken_, size_));
}

void BlockWriter::take(Cursor& cursor) {
  taken_ += cursor.write(std::span(output_).first(size_).subspan(taken_));
}

}  // namespace gyre::compression
