// The vocabulary shared by C++ and JavaScript: values, owned bytes and failures.
#pragma once

#include <v8-array-buffer.h>
#include <v8-container.h>
#include <v8-context.h>
#include <v8-function.h>
#include <v8-isolate.h>
#include <v8-primitive.h>
#include <v8-promise.h>
#include <v8-typed-array.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <expected>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/buffer_memory.hpp"
#include "gyre/error.hpp"

namespace gyre::js {

// An empty Value, wherever one is returned, means that an exception is pending.
using Value = v8::Local<v8::Value>;

// Bytes that C++ allocates, on any thread, and JavaScript adopts as an ArrayBuffer with no copy.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::span<const std::byte> copied);

  // Keeps the content and leaves new bytes uninitialised. False if there is no memory for it.
  [[nodiscard]] bool resize(std::size_t size);
  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> span() const { return {data(), size_}; }
  v8::Local<v8::ArrayBuffer> release(v8::Isolate* isolate);

 private:
  std::unique_ptr<std::byte, buffer_memory::Release> data_;
  std::size_t size_ = 0;
};

// Text that becomes one character per byte, where std::string is UTF-8.
struct Latin1 {
  std::string_view text;
};

// An error of Node's that does not come from a system call.
struct Failure {
  enum class Kind : std::uint8_t { error, type, range, syntax };
  const char* code = nullptr;  // Such as "ERR_INVALID_STATE"; null for none.
  std::string message;
  Kind kind = Kind::error;
};

// A system error that concerns files: "ENOENT: no such file or directory, rename 'a' -> 'b'".
// A plain gyre::Error reads "listen EADDRINUSE".
struct FileError {
  Error error;
  std::string path;
  std::string dest;
};

template <class T>
using Outcome = std::expected<T, Failure>;

// For property names and other short constants.
v8::Local<v8::String> intern(v8::Isolate* isolate, std::string_view ascii);

// These throw ERR_STRING_TOO_LONG past V8's limit.
Value make_string(v8::Isolate* isolate, std::string_view utf8);
Value make_string(v8::Isolate* isolate, Latin1 latin1);
Value make_string(v8::Isolate* isolate, std::u16string_view utf16);

std::string to_utf8(v8::Isolate* isolate, v8::Local<v8::String> string);

Value make_error(v8::Isolate* isolate, const Failure& failure);
Value make_error(v8::Isolate* isolate, Error error);
Value make_error(v8::Isolate* isolate, const FileError& failure);

// Throws in JavaScript, and returns the empty Value that says so.
Value raise(v8::Isolate* isolate, const Failure& failure);

// Defines an own property, so that no setter planted on a prototype runs.
void define(v8::Isolate* isolate, v8::Local<v8::Object> object, std::string_view name, Value value);

}  // namespace gyre::js
