// Reading and writing UTF-8. Malformed input is treated as the WHATWG Encoding standard says.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gyre {

using Octets = std::span<const std::uint8_t>;

inline Octets octets(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

// How many bytes at the start are below 0x80.
std::size_t ascii_prefix(Octets bytes);

bool is_utf8(Octets bytes);

// `out` has room for one unit per byte. Returns the number of units written.
std::size_t utf8_to_utf16(Octets bytes, char16_t* out);

// How many bytes to_utf8() needs for all of it.
std::size_t utf8_size(Octets latin1);
std::size_t utf8_size(std::span<const std::uint16_t> utf16);

struct Transcoded {
  std::size_t read;
  std::size_t written;
};

// From Latin-1 or UTF-16: as many whole characters as fit. A lone surrogate becomes U+FFFD.
Transcoded to_utf8(Octets latin1, std::span<std::byte> out);
Transcoded to_utf8(std::span<const std::uint16_t> utf16, std::span<std::byte> out);

}  // namespace gyre
