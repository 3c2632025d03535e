#include "native/buffer/blocks.hpp"

#if defined(__x86_64__)

#include <immintrin.h>

#include <array>
#include <bit>

namespace gyre::blocks {
namespace {

#define GYRE_AVX2 [[gnu::target("avx2,popcnt")]]

bool has_avx2() { return __builtin_cpu_supports("avx2") != 0; }

GYRE_AVX2 __m128i load16(const void* from) {
  return _mm_loadu_si128(static_cast<const __m128i*>(from));
}
GYRE_AVX2 __m256i load32(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
GYRE_AVX2 void store16(void* to, __m128i value) {
  _mm_storeu_si128(static_cast<__m128i*>(to), value);
}

// The compiler's own vector types, which let the arithmetic be written with operators.
using Bytes = std::uint8_t __attribute__((vector_size(16)));
using WideBytes = std::uint8_t __attribute__((vector_size(32)));
using Units = std::int16_t __attribute__((vector_size(32)));
using Points = std::int32_t __attribute__((vector_size(32)));

// One bit for each lane where a comparison held.
GYRE_AVX2 unsigned bits(auto compared) { return _mm_movemask_epi8(__m128i(compared)); }

// For each 8-bit key, the shuffle that packs together the bytes that `keeps(key, byte)`.
consteval auto packings(auto keeps) {
  std::array<std::array<Byte, 16>, 256> table{};
  for (unsigned key = 0; key < table.size(); key++) {
    for (unsigned byte = 0, kept = 0; byte < 16; byte++) {
      if (keeps(key, byte)) table[key][kept++] = byte;
    }
  }
  return table;
}

// The key has a bit for each of eight 16-bit lanes.
constexpr auto unit_packings =
    packings([](unsigned key, unsigned byte) { return (key >> byte / 2 & 1) != 0; });

// For four 32-bit lanes: the key's low half says which have a second byte, its high half a third.
constexpr auto sequence_packings = packings([](unsigned key, unsigned byte) {
  const unsigned lane = byte / 4;
  return byte % 4 <= (key >> lane & 1) + (key >> (lane + 4) & 1);
});

// Of 16 bytes that start a character: a bit for each that ends one. Zero if they are malformed or
// include a four-byte sequence.
GYRE_AVX2 inline unsigned character_ends(Bytes bytes) {
  const auto previous = Bytes(_mm_slli_si128(__m128i(bytes), 1));
  const unsigned owed = bits(bytes >= 0xc0) << 1 | bits(bytes >= 0xe0) << 2;
  const auto overlong = ((bytes & 0xfe) == 0xc0) | ((previous == 0xe0) & (bytes < 0xa0));
  const auto surrogate = (previous == 0xed) & (bytes >= 0xa0);
  const bool known = (owed & 0xffff) == bits((bytes & 0xc0) == 0x80) &&
                     bits(overlong | surrogate | (bytes >= 0xf0)) == 0;
  if (!known) [[unlikely]]
    return 0;
  return ~(owed >> 1) & 0xffff;
}

// Where the last whole character ends. `character_ends` knows too, but the next load would then
// have to wait for all of its work.
GYRE_AVX2 inline int whole_length(__m128i bytes) {
  const auto tail = static_cast<unsigned>(_mm_extract_epi16(bytes, 7));
  return 16 - static_cast<int>(tail >= 0xc000) - 2 * static_cast<int>((tail & 0xff) >= 0xe0);
}

GYRE_AVX2 const Byte* after_ascii(const Byte* next, const Byte* end) {
  for (; end - next >= 128; next += 128) {
    const __m256i seen = load32(next) | load32(next + 32) | load32(next + 64) | load32(next + 96);
    if (_mm256_movemask_epi8(seen) != 0) break;
  }
  while (end - next >= 32 && _mm256_movemask_epi8(load32(next)) == 0) next += 32;
  return next;
}

// Whether each of 32 bytes may follow the three before it.
GYRE_AVX2 inline bool follow_rightly(const Byte* at) {
  const auto bytes = WideBytes(load32(at));
  const auto previous = WideBytes(load32(at - 1));
  const auto owed = (previous >= 0xc0) | (WideBytes(load32(at - 2)) >= 0xe0) |
                    (WideBytes(load32(at - 3)) >= 0xf0);
  const auto never_used = ((bytes & 0xfe) == 0xc0) | (bytes >= 0xf5);
  // The second byte rules out overlong forms, surrogates and points past U+10FFFF.
  const auto bad_of_three = bytes >= 0xa0 ? previous == 0xed : previous == 0xe0;
  const auto bad_of_four = bytes >= 0x90 ? previous == 0xf4 : previous == 0xf0;
  const auto faults = (owed ^ ((bytes & 0xc0) == 0x80)) | never_used | bad_of_three | bad_of_four;
  return _mm256_movemask_epi8(__m256i(faults)) == 0;
}

GYRE_AVX2 const Byte* after_utf8(const Byte* start, const Byte* end) {
  const Byte* next = start;
  while (end - next >= 32 && follow_rightly(next)) {
    next += 32;
    if (_mm256_movemask_epi8(load32(next - 32)) == 0) next = after_ascii(next, end);
  }
  // The last character may go on past what was looked at.
  while (next != start) {
    --next;
    if ((*next & 0xc0) != 0x80) break;
  }
  return next;
}

GYRE_AVX2 inline char16_t* pack_units(__m128i lanes, unsigned key, char16_t* out) {
  store16(out, _mm_shuffle_epi8(lanes, load16(&unit_packings[key])));
  return out + std::popcount(key);
}

// Works out in every lane the character that would end there, and keeps those that do.
GYRE_AVX2 void decode_blocks(const Byte*& from, const Byte* end, char16_t*& to) {
  const Byte* next = from;
  char16_t* out = to;
  while (end - next >= 16) {
    const __m128i bytes = load16(next);
    const auto last = Units(_mm256_cvtepu8_epi16(bytes));
    if (bits(bytes) == 0) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), __m256i(last));
      next += 16;
      out += 16;
      continue;
    }
    const unsigned ends = character_ends(Bytes(bytes));
    if (ends == 0) break;
    const auto middle = Units(_mm256_cvtepu8_epi16(_mm_slli_si128(bytes, 1)));
    const auto first = Units(_mm256_cvtepu8_epi16(_mm_slli_si128(bytes, 2)));
    const Units earlier = (middle & 0x3f) << 6 | ((middle < 0xc0) & first << 12);
    const auto units = __m256i((last & 0x7f) | ((last >= 0x80) & earlier));
    out = pack_units(_mm256_castsi256_si128(units), ends & 0xff, out);
    out = pack_units(_mm256_extracti128_si256(units, 1), ends >> 8, out);
    next += whole_length(bytes);
  }
  from = next;
  to = out;
}

GYRE_AVX2 __m256i load_units(const Byte* from) { return _mm256_cvtepu8_epi16(load16(from)); }
GYRE_AVX2 __m256i load_units(const std::uint16_t* from) { return load32(from); }

GYRE_AVX2 inline int count_lanes(Units compared) {
  return std::popcount(static_cast<unsigned>(_mm256_movemask_epi8(__m256i(compared)))) / 2;
}

template <class Unit>
GYRE_AVX2 std::size_t measure_blocks(const Unit*& from, const Unit* end) {
  const Unit* next = from;
  std::size_t size = 0;
  for (; end - next > 16; next += 16) {
    const auto units = Units(load_units(next));
    const auto following = Units(load_units(next + 1));
    const Units paired = ((units & ~0x3ff) == static_cast<std::int16_t>(0xd800)) &
                         ((following & ~0x3ff) == static_cast<std::int16_t>(0xdc00));
    size += 16 + count_lanes((units & ~0x7f) != 0) + count_lanes((units & ~0x7ff) != 0) -
            2 * count_lanes(paired);
  }
  from = next;
  return size;
}

GYRE_AVX2 inline Byte* pack_sequences(__m128i lanes, unsigned key, Byte* out) {
  store16(out, _mm_shuffle_epi8(lanes, load16(&sequence_packings[key])));
  return out + 4 + std::popcount(key);
}

// Spells each of eight units in a 32-bit lane, and squeezes out the unused bytes.
GYRE_AVX2 inline Byte* encode_eight(__m128i units, Byte* out) {
  const auto point = Points(_mm256_cvtepu16_epi32(units));
  const Points two = 0x80c0 | point >> 6 | (point & 0x3f) << 8;
  const Points three = 0x8080e0 | point >> 12 | (point & 0xfc0) << 2 | (point & 0x3f) << 16;
  const auto lanes = __m256i(point > 0x7ff ? three : point > 0x7f ? two : point);
  const unsigned second = _mm256_movemask_ps(__m256(point > 0x7f));
  const unsigned third = _mm256_movemask_ps(__m256(point > 0x7ff));
  out = pack_sequences(_mm256_castsi256_si128(lanes), (second & 15) | (third & 15) << 4, out);
  return pack_sequences(_mm256_extracti128_si256(lanes, 1), second >> 4 | (third & 0xf0), out);
}

template <class Unit>
GYRE_AVX2 void encode_blocks(const Unit*& from, const Unit* end, Byte*& to, const Byte* out_end) {
  // The last store of a block goes up to this far past its output.
  constexpr int overshoot = 12;
  const Unit* next = from;
  Byte* out = to;
  for (; end - next >= 16 + overshoot && out_end - out >= 3 * 16 + overshoot + 4; next += 16) {
    const __m256i units = load_units(next);
    const __m128i low = _mm256_castsi256_si128(units);
    const __m128i high = _mm256_extracti128_si256(units, 1);
    if (_mm256_testz_si256(units, _mm256_set1_epi16(~0x7f)) != 0) {
      store16(out, _mm_packus_epi16(low, high));
      out += 16;
      continue;
    }
    constexpr auto surrogate = static_cast<std::int16_t>(0xd800);
    if (_mm256_movemask_epi8(__m256i((Units(units) & ~0x7ff) == surrogate)) != 0) break;
    out = encode_eight(high, encode_eight(low, out));
  }
  from = next;
  to = out;
}

}  // namespace

void skip_ascii(const Byte*& next, const Byte* end) {
  if (has_avx2()) next = after_ascii(next, end);
}

std::size_t measure_utf8(const Byte*& next, const Byte* end) {
  return has_avx2() ? measure_blocks(next, end) : 0;
}

std::size_t measure_utf8(const std::uint16_t*& next, const std::uint16_t* end) {
  return has_avx2() ? measure_blocks(next, end) : 0;
}

void skip_utf8(const Byte*& next, const Byte* end) {
  if (has_avx2()) next = after_utf8(next, end);
}

void decode_utf8(const Byte*& next, const Byte* end, char16_t*& out) {
  if (has_avx2()) decode_blocks(next, end, out);
}

void encode_utf8(const Byte*& next, const Byte* end, Byte*& out, const Byte* out_end) {
  if (has_avx2()) encode_blocks(next, end, out, out_end);
}

void encode_utf8(const std::uint16_t*& next, const std::uint16_t* end, Byte*& out,
                 const Byte* out_end) {
  if (has_avx2()) encode_blocks(next, end, out, out_end);
}

}  // namespace gyre::blocks

#else

namespace gyre::blocks {

void skip_ascii(const Byte*&, const Byte*) {}
std::size_t measure_utf8(const Byte*&, const Byte*) { return 0; }
std::size_t measure_utf8(const std::uint16_t*&, const std::uint16_t*) { return 0; }
void skip_utf8(const Byte*&, const Byte*) {}
void decode_utf8(const Byte*&, const Byte*, char16_t*&) {}
void encode_utf8(const Byte*&, const Byte*, Byte*&, const Byte*) {}
void encode_utf8(const std::uint16_t*&, const std::uint16_t*, Byte*&, const Byte*) {}

}  // namespace gyre::blocks

#endif
