// gyre:native/buffer: the loops behind Buffer. Every range is cut to the memory that is there,
// since a buffer can shrink after the library has checked it.
#include "engine/module.hpp"

#include <cstring>
#include <numeric>

#include "native/buffer/text.hpp"
#include "native/buffer/unicode.hpp"

namespace gyre {
namespace {

using String = v8::Local<v8::String>;
using Source = std::span<const std::byte>;
using Target = std::span<std::byte>;

template <class Span>
Span window(Span bytes, std::size_t start, std::size_t end) {
  end = std::min(end, bytes.size());
  return start < end ? bytes.subspan(start, end - start) : Span();
}

js::Outcome<v8::Local<v8::ArrayBuffer>> allocate(js::Runtime& runtime, std::size_t size) {
  v8::Local<v8::ArrayBuffer> buffer;
  constexpr auto mode = v8::BackingStoreInitializationMode::kUninitialized;
  if (v8::ArrayBuffer::MaybeNew(runtime.isolate(), size, mode).ToLocal(&buffer)) return buffer;
  return std::unexpected(js::Failure{"ERR_MEMORY_ALLOCATION_FAILED", "Failed to allocate memory",
                                     js::Failure::Kind::range});
}

// Only someone who has the key can detach a buffer, and nobody is given this one.
void forbid_detaching(js::Runtime& runtime, v8::Local<v8::ArrayBuffer> buffer) {
  buffer->SetDetachKey(v8::Symbol::New(runtime.isolate()));
}

std::size_t padding_to_align(Source bytes, std::uint32_t alignment) {
  return -reinterpret_cast<std::uintptr_t>(bytes.data()) & (alignment - 1);
}

std::size_t byte_length(js::Runtime& runtime, String text, Encoding encoding) {
  return js::encoded_size(runtime.isolate(), text, encoding);
}

std::size_t encode(js::Runtime& runtime, String text, Encoding encoding, Target target,
                   std::size_t start, std::size_t end) {
  return js::encode(runtime.isolate(), text, encoding, window(target, start, end));
}

// Returns the bytes written, and leaves the number of units read in `read`.
std::size_t encode_into(js::Runtime& runtime, String text, Target target,
                        std::span<std::uint32_t> read) {
  const v8::String::ValueView view(runtime.isolate(), text);
  const Transcoded done = view.is_one_byte()
                              ? to_utf8(std::span(view.data8(), view.length()), target)
                              : to_utf8(std::span(view.data16(), view.length()), target);
  std::ranges::fill(read, static_cast<std::uint32_t>(done.read));
  return done.written;
}

js::Typed<"string"> decode(js::Runtime& runtime, Source source, Encoding encoding,
                           std::size_t start, std::size_t end) {
  return {js::decode(runtime.isolate(), window(source, start, end), encoding)};
}

int compare(Source a, Source b) {
  const std::size_t shared = std::min(a.size(), b.size());
  const int order = shared == 0 ? 0 : std::memcmp(a.data(), b.data(), shared);
  if (order != 0) return order < 0 ? -1 : 1;
  return static_cast<int>(a.size() > shared) - static_cast<int>(b.size() > shared);
}

std::size_t copy(Source source, std::size_t start, std::size_t end, Target target, std::size_t at) {
  source = window(source, start, end);
  target = window(target, at, at + source.size());
  if (!target.empty()) std::memmove(target.data(), source.data(), target.size());
  return target.size();
}

using Piece = std::optional<v8::Local<v8::ArrayBufferView>>;

// Copies several pieces in one call, as far as they fit, and returns where they end.
std::size_t gather(Target target, std::size_t at, Piece a, Piece b, Piece c, Piece d) {
  for (const Piece* piece : {&a, &b, &c, &d}) {
    if (!*piece || at >= target.size()) break;
    at += (**piece)->CopyContents(&target[at], target.size() - at);
  }
  return at;
}

void fill(Target target, std::size_t start, std::size_t end, Source pattern) {
  target = window(target, start, end);
  std::size_t filled = copy(pattern, 0, pattern.size(), target, 0);
  while (filled > 0 && filled < target.size()) filled += copy(target, 0, filled, target, filled);
}

// memchr is much the fastest while the needle's first byte is rare, and memmem is never quadratic.
std::size_t find_first(std::string_view text, std::string_view needle) {
  std::size_t at = 0;
  for (std::size_t misses = 0; misses < 4 + at / (64 + needle.size()); misses++, at++) {
    at = text.find(needle[0], at);
    if (at == std::string_view::npos || text.substr(at).starts_with(needle)) return at;
  }
  const void* found = memmem(text.data() + at, text.size() - at, needle.data(), needle.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

// libc has no memmem that goes backwards. This searches ever larger stretches at the end, and then
// halves the one that has a match. `starts` is how many places the needle may start at.
std::size_t close_in_on_last(std::string_view text, std::string_view needle, std::size_t starts) {
  std::size_t last = std::string_view::npos;
  for (std::size_t stretch = 256 + needle.size(); starts > 0 && starts != last + 1; stretch *= 2) {
    const bool any = last != std::string_view::npos;
    const std::size_t from =
        any ? std::midpoint(last + 1, starts) : starts - std::min(stretch, starts);
    const std::size_t found =
        find_first(text.substr(from, starts - from + needle.size() - 1), needle);
    if (found == std::string_view::npos) {
      starts = from;
    } else {
      last = from + found;
    }
  }
  return last;
}

// After a miss it looks for the byte that differed, and so comes to rest on a rare one, if any is.
std::size_t find_last(std::string_view text, std::string_view needle) {
  if (text.size() < needle.size()) return std::string_view::npos;
  const std::size_t all_starts = text.size() - needle.size() + 1;
  std::size_t starts = all_starts;
  std::size_t sought = 0;
  for (std::size_t misses = 0; misses < 16 + (all_starts - starts) / (64 + needle.size());
       misses++) {
    const char* shifted = text.data() + sought;
    const void* found = memrchr(shifted, needle[sought], starts);
    if (found == nullptr) return std::string_view::npos;
    starts = static_cast<const char*>(found) - shifted;
    sought = std::ranges::mismatch(needle, text.substr(starts)).in1 - needle.begin();
    if (sought == needle.size()) return starts;
  }
  return close_in_on_last(text, needle, starts);
}

std::string_view chars(Source bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Where the needle first or last lies wholly inside the range, at a multiple of `step`; or -1.
std::ptrdiff_t find(Source haystack, std::size_t start, std::size_t end, Source needle,
                    bool backward, std::uint8_t step) {
  if (needle.empty() || step == 0) return -1;
  for (;;) {
    const std::string_view rest = chars(window(haystack, start, end));
    const std::size_t found =
        backward ? find_last(rest, chars(needle)) : find_first(rest, chars(needle));
    if (found == std::string_view::npos) return -1;
    const std::size_t at = start + found;
    if (at % step == 0) return static_cast<std::ptrdiff_t>(at);
    if (backward) {
      end = at + needle.size() - 1;
    } else {
      start = at + 1;
    }
  }
}

std::ptrdiff_t find_byte(Source haystack, std::size_t start, std::size_t end, std::byte byte,
                         bool backward) {
  return find(haystack, start, end, {&byte, 1}, backward, 1);
}

std::ptrdiff_t find_text(js::Runtime& runtime, Source haystack, std::size_t start, std::size_t end,
                         String needle, Encoding encoding, bool backward) {
  const js::EncodedText bytes(runtime.isolate(), needle, encoding);
  return find(haystack, start, end, bytes.span(), backward, encoding == Encoding::utf16le ? 2 : 1);
}

template <class Word>
void swap_words(Target bytes) {
  for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = std::byteswap(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

bool holds_ascii(Source bytes) { return ascii_prefix(octets(bytes)) == bytes.size(); }
bool holds_utf8(Source bytes) { return is_utf8(octets(bytes)); }

}  // namespace

void define_buffer(js::Module& module) {
  module.function<&allocate>("allocate");
  module.function<&forbid_detaching>("forbidDetaching");
  module.function<&padding_to_align>("paddingToAlign");
  module.function<&byte_length>("byteLength");
  module.function<&encode>("encode");
  module.function<&encode_into>("encodeInto");
  module.function<&decode>("decode");
  module.function<&compare>("compare");
  module.function<&copy>("copy");
  module.function<&gather>("gather");
  module.function<&fill>("fill");
  module.function<&find>("find");
  module.function<&find_byte>("findByte");
  module.function<&find_text>("findText");
  module.function<&swap_words<std::uint16_t>>("swap16");
  module.function<&swap_words<std::uint32_t>>("swap32");
  module.function<&swap_words<std::uint64_t>>("swap64");
  module.function<&holds_ascii>("isAscii");
  module.function<&holds_utf8>("isUtf8");
}

}  // namespace gyre
