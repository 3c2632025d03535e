// Base64 and hexadecimal, read as leniently as Node reads them.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "native/buffer/unicode.hpp"

namespace gyre::radix {

inline constexpr std::string_view base64 =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
inline constexpr std::string_view base64url =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
inline constexpr std::string_view hex = "0123456789abcdef";
inline constexpr std::string_view upper_hex = "0123456789ABCDEF";

// From a character to its value in either alphabet, or -1.
consteval std::array<std::int8_t, 256> values_of(std::string_view one, std::string_view other) {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::size_t value = 0; value < one.size(); value++) {
    values[one[value]] = values[other[value]] = static_cast<std::int8_t>(value);
  }
  return values;
}

inline constexpr auto base64_values = values_of(base64, base64url);
inline constexpr auto hex_values = values_of(hex, upper_hex);

inline constexpr auto hex_pairs = [] {
  std::array<std::array<char, 2>, 256> pairs{};
  for (std::size_t byte = 0; byte < pairs.size(); byte++)
    pairs[byte] = {hex[byte >> 4], hex[byte & 15]};
  return pairs;
}();

// Each returns the end of what it wrote.
inline char* write_hex(Octets bytes, char* out) {
  for (const std::uint8_t byte : bytes) {
    std::memcpy(out, hex_pairs[byte].data(), 2);
    out += 2;
  }
  return out;
}

// `out` has room for the padding, even if none is wanted.
inline char* write_base64(Octets bytes, std::string_view alphabet, bool padded, char* out) {
  auto write_group = [&](std::uint32_t group) {
    *out++ = alphabet[group >> 18];
    *out++ = alphabet[group >> 12 & 63];
    *out++ = alphabet[group >> 6 & 63];
    *out++ = alphabet[group & 63];
  };
  for (; bytes.size() >= 3; bytes = bytes.subspan(3)) {
    write_group(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
  }
  if (bytes.empty()) return out;
  write_group(bytes[0] << 16 | (bytes.size() > 1 ? bytes[1] << 8 : 0));
  char* digits_end = out - (3 - bytes.size());
  std::fill(digits_end, out, '=');
  return padded ? out : digits_end;
}

// The readers look at the low byte of each unit, stop when `out` is full, and return how much of
// it they filled. This one also stops at the first pair that is not two digits.
template <class Unit>
std::size_t read_hex(std::span<const Unit> text, std::span<std::byte> out) {
  std::size_t size = 0;
  for (; size < out.size() && size < text.size() / 2; size++) {
    const int byte = hex_values[text[2 * size] & 0xff] * 16 | hex_values[text[2 * size + 1] & 0xff];
    if (byte < 0) break;
    out[size] = static_cast<std::byte>(byte);
  }
  return size;
}

// Skips what is not a digit, and stops at padding.
template <class Unit>
std::size_t read_base64(std::span<const Unit> text, std::span<std::byte> out) {
  auto digit = [&](std::size_t index) -> int { return base64_values[text[index] & 0xff]; };
  std::size_t size = 0;
  std::size_t at = 0;
  std::uint32_t bits = 0;
  int bit_count = 0;
  while (at < text.size() && size < out.size()) {
    if (bit_count == 0 && text.size() - at >= 4 && out.size() - size >= 3) {
      const int group = digit(at) << 18 | digit(at + 1) << 12 | digit(at + 2) << 6 | digit(at + 3);
      if (group >= 0) {
        out[size++] = static_cast<std::byte>(group >> 16);
        out[size++] = static_cast<std::byte>(group >> 8);
        out[size++] = static_cast<std::byte>(group);
        at += 4;
        continue;
      }
    }
    if ((text[at] & 0xff) == '=') break;
    const int value = digit(at++);
    if (value < 0) continue;
    bits = bits << 6 | value;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      out[size++] = static_cast<std::byte>(bits >> bit_count);
    }
  }
  return size;
}

}  // namespace gyre::radix
