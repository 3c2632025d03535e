// The vector halves of unicode.cpp's loops. Each takes whole blocks for as long as they are of a
// kind that it knows, advances the pointers, and leaves the rest to the plain loop that called it.
// Without AVX2 they take nothing.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gyre::blocks {

using Byte = std::uint8_t;

void skip_ascii(const Byte*& next, const Byte* end);

// The size in UTF-8 of what was taken, where a pair's first half counts one and its second three.
std::size_t measure_utf8(const Byte*& next, const Byte* end);
std::size_t measure_utf8(const std::uint16_t*& next, const std::uint16_t* end);

// Stops before malformed input. It looks at the three bytes before `next`, which end good text.
void skip_utf8(const Byte*& next, const Byte* end);

// These stop at malformed input and at characters beyond U+FFFF.
// `out` has room for one unit per byte.
void decode_utf8(const Byte*& next, const Byte* end, char16_t*& out);
// May write past `out`, but never past what the caller is sure to write over.
void encode_utf8(const Byte*& next, const Byte* end, Byte*& out, const Byte* out_end);
void encode_utf8(const std::uint16_t*& next, const std::uint16_t* end, Byte*& out,
                 const Byte* out_end);

}  // namespace gyre::blocks
