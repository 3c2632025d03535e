#include "native/buffer/unicode.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "native/buffer/blocks.hpp"

namespace gyre {
namespace {

constexpr char32_t malformed = 0x110000;

// How far the plain loops go before they offer the rest to the vector ones again.
constexpr std::ptrdiff_t stride = 32;

template <class Unit>
const Unit* after_stride(const Unit* next, const Unit* end) {
  return next + std::min(end - next, stride);
}

bool are_eight_ascii(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return (word & 0x8080808080808080) == 0;
}

// Reads the sequence that starts at `next`, which is not ASCII. A malformed one ends before the
// first byte that cannot continue it.
[[gnu::always_inline]] inline char32_t read_sequence(const std::uint8_t*& next,
                                                     const std::uint8_t* end) {
  const std::uint8_t lead = *next++;
  char32_t point = 0;
  auto take = [&](std::uint8_t lowest = 0x80, std::uint8_t highest = 0xbf) {
    if (next == end || *next < lowest || *next > highest) [[unlikely]]
      return false;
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

// Null if it does not fit.
[[gnu::always_inline]] inline std::uint8_t* write_sequence(char32_t point, std::uint8_t* out,
                                                           const std::uint8_t* end) {
  auto write = [&](auto... bytes) -> std::uint8_t* {
    if (static_cast<std::size_t>(end - out) < sizeof...(bytes)) return nullptr;
    ((*out++ = static_cast<std::uint8_t>(bytes)), ...);
    return out;
  };
  auto tail = [&](int shift) { return 0x80 | (point >> shift & 0x3f); };
  if (point < 0x80) return write(point);
  if (point < 0x800) return write(0xc0 | point >> 6, tail(0));
  if (point < 0x10000) return write(0xe0 | point >> 12, tail(6), tail(0));
  return write(0xf0 | point >> 18, tail(12), tail(6), tail(0));
}

template <class Unit>
Transcoded write_units(std::span<const Unit> units, std::size_t done, std::span<std::byte> room) {
  auto* const start = reinterpret_cast<std::uint8_t*>(room.data());
  const std::uint8_t* out_end = start + room.size();
  const Unit* end = units.data() + units.size();
  std::uint8_t* out = start + done;
  const Unit* next = units.data() + done;
  auto progress = [&] { return Transcoded(next - units.data(), out - start); };
  while (next != end) {
    // Through copies, so that the originals can stay in registers.
    auto [block_next, block_out] = std::pair(next, out);
    blocks::encode_utf8(block_next, end, block_out, out_end);
    next = block_next;
    out = block_out;
    for (const Unit* stop = after_stride(next, end); next < stop;) {
      char32_t point = *next;
      if ((point & 0xf800) == 0xd800) {
        const bool paired = point < 0xdc00 && end - next > 1 && (next[1] & 0xfc00) == 0xdc00;
        point = paired ? ((point - 0xd7c0) << 10 | (next[1] & 0x3ff)) : U'\ufffd';
      }
      std::uint8_t* after = write_sequence(point, out, out_end);
      if (after == nullptr) return progress();
      out = after;
      next += point < 0x10000 ? 1 : 2;
    }
  }
  return progress();
}

template <class Unit>
std::size_t measure_units(std::span<const Unit> units) {
  const Unit* next = units.data();
  const Unit* end = next + units.size();
  std::size_t size = blocks::measure_utf8(next, end);
  for (; next != end; next++) {
    const unsigned unit = *next;
    // A pair takes four bytes, of which its second half counts three.
    const bool paired = (unit & 0xfc00) == 0xd800 && end - next > 1 && (next[1] & 0xfc00) == 0xdc00;
    size += unit < 0x80 || paired ? 1 : unit < 0x800 ? 2 : 3;
  }
  return size;
}

}  // namespace

std::size_t ascii_prefix(Octets bytes) {
  const std::uint8_t* next = bytes.data();
  const std::uint8_t* end = next + bytes.size();
  if (end - next >= stride) blocks::skip_ascii(next, end);
  while (end - next >= 8 && are_eight_ascii(next)) next += 8;
  if (end - next < 8 && bytes.size() >= 8 && are_eight_ascii(end - 8)) return bytes.size();
  while (next != end && *next < 0x80) next++;
  return next - bytes.data();
}

bool is_utf8(Octets bytes) {
  const std::uint8_t* end = bytes.data() + bytes.size();
  for (const std::uint8_t* next = bytes.data() + ascii_prefix(bytes); next != end;) {
    const std::uint8_t* stop = next + 1;
    if (next - bytes.data() >= 3) {
      blocks::skip_utf8(next, end);
      stop = after_stride(next, end);
    }
    while (next < stop) {
      if (*next < 0x80) {
        next++;
      } else if (read_sequence(next, end) == malformed) {
        return false;
      }
    }
  }
  return true;
}

std::size_t utf8_to_utf16(Octets bytes, char16_t* out) {
  const char16_t* start = out;
  const std::uint8_t* end = bytes.data() + bytes.size();
  for (const std::uint8_t* next = bytes.data(); next != end;) {
    blocks::decode_utf8(next, end, out);
    for (const std::uint8_t* stop = after_stride(next, end); next < stop;) {
      const char32_t point = *next < 0x80 ? *next++ : read_sequence(next, end);
      if (point < 0x10000) {
        *out++ = static_cast<char16_t>(point);
      } else if (point == malformed) {
        *out++ = u'\ufffd';
      } else {
        *out++ = static_cast<char16_t>(0xd7c0 + (point >> 10));
        *out++ = static_cast<char16_t>(0xdc00 | (point & 0x3ff));
      }
    }
  }
  return out - start;
}

std::size_t utf8_size(Octets latin1) {
  const std::size_t ascii = ascii_prefix(latin1);
  return ascii == latin1.size() ? ascii : ascii + measure_units(latin1.subspan(ascii));
}

std::size_t utf8_size(std::span<const std::uint16_t> utf16) { return measure_units(utf16); }

Transcoded to_utf8(Octets latin1, std::span<std::byte> out) {
  const std::size_t ascii = ascii_prefix(latin1.first(std::min(latin1.size(), out.size())));
  if (ascii > 0) std::memcpy(out.data(), latin1.data(), ascii);
  return ascii == latin1.size() ? Transcoded{ascii, ascii} : write_units(latin1, ascii, out);
}

Transcoded to_utf8(std::span<const std::uint16_t> utf16, std::span<std::byte> out) {
  return write_units(utf16, 0, out);
}

}  // namespace gyre
