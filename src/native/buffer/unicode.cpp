#include "native/buffer/unicode.hpp"

#include <algorithm>
#include <cstring>

namespace gyre {
namespace {

constexpr char32_t malformed = 0x110000;

template <std::size_t count>
bool all_ascii(const std::uint8_t* bytes) {
  std::uint64_t seen = 0;
  for (std::size_t at = 0; at < count; at += sizeof seen) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    seen |= word;
  }
  return (seen & 0x8080808080808080) == 0;
}

// Reads the sequence that starts at `next`, which is not ASCII. A malformed one ends before the
// first byte that cannot continue it.
[[gnu::always_inline]] inline char32_t read_sequence(const std::uint8_t*& next,
                                                     const std::uint8_t* end) {
  const std::uint8_t lead = *next++;
  char32_t point = 0;
  auto take = [&](std::uint8_t lowest = 0x80, std::uint8_t highest = 0xbf) {
    if (next == end || *next < lowest || *next > highest) [[unlikely]] return false;
    point = point << 6 | (*next++ & 0x3f);
    return true;
  };
  // The second byte's range rules out overlong forms, surrogates and points past U+10FFFF.
  bool whole = false;
  if (lead < 0xe0) {
    point = lead & 0x1f;
    whole = lead >= 0xc2 && take();
  } else if (lead < 0xf0) {
    point = lead & 0x0f;
    whole = take(lead == 0xe0 ? 0xa0 : 0x80, lead == 0xed ? 0x9f : 0xbf) && take();
  } else if (lead < 0xf5) {
    point = lead & 0x07;
    whole = take(lead == 0xf0 ? 0x90 : 0x80, lead == 0xf4 ? 0x8f : 0xbf) && take() && take();
  }
  return whole ? point : malformed;
}

}  // namespace

std::size_t ascii_prefix(Octets bytes) {
  const std::uint8_t* data = bytes.data();
  std::size_t at = 0;
  while (bytes.size() - at >= 128 && all_ascii<128>(data + at)) at += 128;
  while (bytes.size() - at >= 8 && all_ascii<8>(data + at)) at += 8;
  while (at < bytes.size() && data[at] < 0x80) at++;
  return at;
}

bool is_utf8(Octets bytes) {
  const std::uint8_t* end = bytes.data() + bytes.size();
  for (const std::uint8_t* next = bytes.data(); next != end;) {
    if (*next < 0x80) {
      next += ascii_prefix({next, end});
    } else if (read_sequence(next, end) == malformed) {
      return false;
    }
  }
  return true;
}

std::size_t utf8_to_utf16(Octets bytes, char16_t* out) {
  constexpr std::ptrdiff_t block = 16;
  const char16_t* start = out;
  const std::uint8_t* end = bytes.data() + bytes.size();
  for (const std::uint8_t* next = bytes.data(); next != end;) {
    if (*next < 0x80) {
      for (; end - next >= block && all_ascii<block>(next); next += block) {
        // The copy cannot alias `out`, so the compiler widens it with vector instructions.
        std::uint8_t narrow[block];
        std::memcpy(narrow, next, block);
        out = std::copy_n(narrow, block, out);
      }
      while (next != end && *next < 0x80) *out++ = *next++;
    } else if (const char32_t point = read_sequence(next, end); point < 0x10000) {
      *out++ = static_cast<char16_t>(point);
    } else if (point == malformed) {
      *out++ = u'\ufffd';
    } else {
      *out++ = static_cast<char16_t>(0xd7c0 + (point >> 10));
      *out++ = static_cast<char16_t>(0xdc00 | (point & 0x3ff));
    }
  }
  return out - start;
}

}  // namespace gyre
