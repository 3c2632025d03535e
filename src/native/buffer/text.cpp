#include "native/buffer/text.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "native/buffer/radix.hpp"

namespace gyre::js {
namespace {

static_assert(std::endian::native == std::endian::little, "UTF-16LE is copied as it is");

using String = v8::Local<v8::String>;

// Calls `visit` with the string's own one-byte or two-byte units. It may not call into V8.
auto with_units(v8::Isolate* isolate, String text, auto visit) {
  const v8::String::ValueView view(isolate, text);
  return view.is_one_byte() ? visit(std::span(view.data8(), view.length()))
                            : visit(std::span(view.data16(), view.length()));
}

std::size_t write_utf16(v8::Isolate* isolate, String text, std::span<std::byte> into) {
  const auto count =
      static_cast<std::uint32_t>(std::min<std::size_t>(text->Length(), into.size() / 2));
  const std::size_t size = std::size_t{2} * count;
  if (reinterpret_cast<std::uintptr_t>(into.data()) % alignof(std::uint16_t) == 0) {
    text->WriteV2(isolate, 0, count, reinterpret_cast<std::uint16_t*>(into.data()));
  } else {
    Scratch<std::uint16_t> aligned(count);
    text->WriteV2(isolate, 0, count, aligned.data());
    std::memcpy(into.data(), aligned.data(), size);
  }
  return size;
}

Value decode_latin1(v8::Isolate* isolate, Octets bytes) {
  return make_string(isolate, Latin1{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
}

// A string of at most `bound` units, which `write` makes and returns the end of.
template <class Unit>
Value build_string(v8::Isolate* isolate, std::size_t bound, auto write) {
  // No encoding has more than three bytes to a unit, so this is sure to be too long.
  if (bound / 3 > v8::String::kMaxLength) {
    return raise(isolate, {"ERR_STRING_TOO_LONG", "Cannot create a string that long"});
  }
  Scratch<Unit> units(bound);
  const std::basic_string_view<Unit> text(units.data(), write(units.data()));
  if constexpr (sizeof(Unit) == 1) {
    return make_string(isolate, Latin1{text});
  } else {
    return make_string(isolate, text);
  }
}

std::size_t room_for(v8::Isolate* isolate, String text, Encoding encoding) {
  const std::size_t bound = encoded_bound(text, encoding);
  return bound <= Scratch<std::byte>::stack_capacity ? bound
                                                     : encoded_size(isolate, text, encoding);
}

}  // namespace

std::size_t encoded_bound(String text, Encoding encoding) {
  const std::size_t length = text->Length();
  switch (encoding) {
    case Encoding::latin1:
    case Encoding::ascii: return length;
    case Encoding::utf16le: return length * 2;
    case Encoding::base64:
    case Encoding::base64url: return length * 3 / 4;
    case Encoding::hex: return length / 2;
    case Encoding::utf8: break;
  }
  return length * (text->IsOneByte() ? 2 : 3);
}

std::size_t encoded_size(v8::Isolate* isolate, String text, Encoding encoding) {
  if (encoding == Encoding::utf8) {
    return with_units(isolate, text, [](auto units) { return utf8_size(units); });
  }
  if (encoding != Encoding::base64 && encoding != Encoding::base64url) {
    return encoded_bound(text, encoding);
  }
  return with_units(isolate, text, [](auto units) {
    std::size_t digits = units.size();
    while (digits > 0 && units.size() - digits < 2 && units[digits - 1] == '=') digits--;
    return digits * 3 / 4;
  });
}

std::size_t encode(v8::Isolate* isolate, String text, Encoding encoding,
                   std::span<std::byte> into) {
  if (into.empty()) return 0;
  switch (encoding) {
    case Encoding::latin1:
    case Encoding::ascii: {
      const auto size =
          static_cast<std::uint32_t>(std::min<std::size_t>(text->Length(), into.size()));
      text->WriteOneByteV2(isolate, 0, size, reinterpret_cast<std::uint8_t*>(into.data()));
      return size;
    }
    case Encoding::utf16le: return write_utf16(isolate, text, into);
    case Encoding::base64:
    case Encoding::base64url:
      return with_units(isolate, text, [&](auto units) { return radix::read_base64(units, into); });
    case Encoding::hex:
      return with_units(isolate, text, [&](auto units) { return radix::read_hex(units, into); });
    case Encoding::utf8: break;
  }
  return with_units(isolate, text, [&](auto units) { return gyre::to_utf8(units, into).written; });
}

Value decode(v8::Isolate* isolate, std::span<const std::byte> source, Encoding encoding) {
  const Octets bytes = octets(source);
  const std::size_t size = bytes.size();
  if (size == 0) return v8::String::Empty(isolate);
  switch (encoding) {
    case Encoding::latin1: return decode_latin1(isolate, bytes);
    case Encoding::ascii:
      if (ascii_prefix(bytes) == size) return decode_latin1(isolate, bytes);
      return build_string<char>(isolate, size, [&](char* out) {
        return std::ranges::transform(bytes, out, [](std::uint8_t byte) { return byte & 0x7f; })
            .out;
      });
    case Encoding::utf16le:
      // Copied, since the bytes may be at an odd address.
      return build_string<char16_t>(isolate, size / 2, [&](char16_t* out) {
        std::memcpy(out, bytes.data(), size / 2 * 2);
        return out + size / 2;
      });
    case Encoding::base64:
    case Encoding::base64url:
      return build_string<char>(isolate, (size + 2) / 3 * 4, [&](char* out) {
        const bool standard = encoding == Encoding::base64;
        return radix::write_base64(bytes, standard ? radix::base64 : radix::base64url, standard,
                                   out);
      });
    case Encoding::hex:
      return build_string<char>(isolate, size * 2,
                                [&](char* out) { return radix::write_hex(bytes, out); });
    case Encoding::utf8: break;
  }
  if (ascii_prefix(bytes) == size) return decode_latin1(isolate, bytes);
  return build_string<char16_t>(isolate, size,
                                [&](char16_t* out) { return out + utf8_to_utf16(bytes, out); });
}

EncodedText::EncodedText(v8::Isolate* isolate, String text, Encoding encoding)
    : storage_(room_for(isolate, text, encoding)),
      bytes_(storage_.data(), encode(isolate, text, encoding, storage_.span())) {}

}  // namespace gyre::js
