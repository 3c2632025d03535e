// Turns a JavaScript string into bytes in one of Node's encodings, and back.
#pragma once

#include "engine/values.hpp"

namespace gyre {

// In the order of lib/internal/buffer/encodings.ts.
enum class Encoding : std::uint8_t { utf8, latin1, ascii, utf16le, base64, base64url, hex };

namespace js {

// A size that the encoded string cannot exceed, found without reading it.
std::size_t encoded_bound(v8::Local<v8::String> text, Encoding encoding);

// Exact, except that malformed base64 or hex gives fewer bytes than this.
std::size_t encoded_size(v8::Isolate* isolate, v8::Local<v8::String> text, Encoding encoding);

// Writes as many whole characters as fit, and returns the number of bytes.
std::size_t encode(v8::Isolate* isolate, v8::Local<v8::String> text, Encoding encoding,
                   std::span<std::byte> into);

// Throws ERR_STRING_TOO_LONG past V8's limit.
Value decode(v8::Isolate* isolate, std::span<const std::byte> bytes, Encoding encoding);

// Uninitialised memory for the length of a call: on the stack if that is enough.
template <class T>
class Scratch {
 public:
  static constexpr std::size_t stack_capacity = 16384 / sizeof(T);

  explicit Scratch(std::size_t size) : size_(size) {
    if (size > stack_capacity) heap_ = std::make_unique_for_overwrite<T[]>(size);
  }
  T* data() { return heap_ ? heap_.get() : stack_; }
  std::span<T> span() { return {data(), size_}; }

 private:
  std::size_t size_;
  std::unique_ptr<T[]> heap_;
  T stack_[stack_capacity];
};

// The bytes of a string, for the length of a call.
class EncodedText {
 public:
  EncodedText(v8::Isolate* isolate, v8::Local<v8::String> text, Encoding encoding);
  EncodedText(const EncodedText&) = delete;
  EncodedText& operator=(const EncodedText&) = delete;

  [[nodiscard]] std::span<const std::byte> span() const { return bytes_; }
  [[nodiscard]] std::string_view chars() const {
    return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
  }

 private:
  Scratch<std::byte> storage_;
  std::span<const std::byte> bytes_;
};

}  // namespace js
}  // namespace gyre
