// How the types of gyre::files cross into and out of JavaScript.
#pragma once

#include "engine/held.hpp"
#include "native/buffer/text.hpp"
#include "native/fs/contents.hpp"
#include "native/fs/directory.hpp"

namespace gyre {

// What is to be written: a string as UTF-8, or the memory of a view.
struct Payload {
  std::string text;
  js::Held<const std::byte> view;
  [[nodiscard]] Bytes bytes() const {
    return text.empty() ? view.span() : std::as_bytes(std::span(text));
  }
};

// A file that was read, and whether JavaScript wants it decoded from UTF-8.
struct WholeFile {
  files::Contents contents;
  bool as_text;
};

namespace js {

template <>
struct Converter<files::Path> : Spelled<"string | Uint8Array"> {
  static bool from(Runtime& runtime, Value value, files::Path& out) {
    if (value->IsString()) return from_js(runtime, value, out.bytes);
    std::span<std::byte> memory;
    if (!memory_of(value, memory)) return false;
    out.bytes.assign(reinterpret_cast<const char*>(memory.data()), memory.size());
    return true;
  }

  // ASCII reads the same in the encodings that nearly everyone asks for. The rest stays bytes.
  static Value to(Runtime& runtime, const files::Path& path) {
    if (std::ranges::all_of(path.bytes, [](unsigned char byte) { return byte < 0x80; })) {
      return make_string(runtime.isolate(), Latin1{path.bytes});
    }
    auto buffer = Bytes(std::as_bytes(std::span(path.bytes))).release(runtime.isolate());
    return v8::Uint8Array::New(buffer, 0, path.bytes.size());
  }
};

template <>
struct Converter<files::Source> : Spelled<"string | Uint8Array | number"> {
  static bool from(Runtime& runtime, Value value, files::Source& out) {
    if (value->IsNumber()) return from_js(runtime, value, out.emplace<Descriptor>());
    return from_js(runtime, value, out.emplace<files::Path>());
  }
};

template <>
struct Converter<files::Position> : Spelled<"number | bigint"> {
  static bool from(Runtime& runtime, Value value, files::Position& out) {
    if (value->IsNumber()) return from_js(runtime, value, out.offset);
    BigInt<> exact;
    const bool fits = from_js(runtime, value, exact);
    out.offset = exact.value;
    return fits;
  }
};

template <>
struct Converter<Payload> : Spelled<"string | ArrayBufferView"> {
  static bool from(Runtime& runtime, Value value, Payload& out) {
    return value->IsString() ? from_js(runtime, value, out.text)
                             : from_js(runtime, value, out.view);
  }
};

// A file past the limit arrives as its size.
template <>
struct Converter<WholeFile> : Spelled<"string | ArrayBuffer | number"> {
  static Value to(Runtime& runtime, WholeFile&& file) {
    auto& [data, size] = file.contents;
    if (data == nullptr) return to_js(runtime, size);
    if (file.as_text) {
      // V8's decoder is the slower, but needs no room beside the string.
      constexpr std::size_t large = std::size_t{4} << 20U;
      if (size < large) return decode(runtime.isolate(), {data.get(), size}, Encoding::utf8);
      return to_js(runtime, std::string_view(reinterpret_cast<const char*>(data.get()), size));
    }
    auto release = [](void* memory, std::size_t, void*) { buffer_memory::release(memory); };
    return v8::ArrayBuffer::New(runtime.isolate(), v8::ArrayBuffer::NewBackingStore(
                                                       data.release(), size, release, nullptr));
  }
};

// The names, and a string whose character codes are their types.
template <>
struct Converter<files::Listing> : Spelled<"[(string | Uint8Array)[], string]"> {
  static Value to(Runtime& runtime, const files::Listing& entries) {
    std::vector<Value> names;
    std::string types;
    names.reserve(entries.size());
    for (const auto& [name, type] : entries) {
      names.push_back(to_js(runtime, name));
      types.push_back(static_cast<char>(type));
    }
    return to_js(runtime, std::pair(make_array(runtime.isolate(), names), Latin1{types}));
  }
};

template <>
struct Converter<files::Failure> : Spelled<"Error"> {
  static Value to(Runtime& runtime, const files::Failure& failure) {
    const auto& [error, path, destination] = failure;
    const files::Path none;
    v8::Isolate* isolate = runtime.isolate();
    auto made = make_error(isolate, FileError{error, path.value_or(none).bytes,
                                              destination.value_or(none).bytes})
                    .As<v8::Object>();
    // An empty path is shown too, since it is the cause.
    if (path && path->bytes.empty() && !destination) {
      const std::string message =
          std::string(error.name()) + ": " + error.message() + ", " + error.syscall + " ''";
      std::ignore =
          made->Set(runtime.context(), intern(isolate, "message"), make_string(isolate, message));
      define(isolate, made, "path", v8::String::Empty(isolate));
    }
    return made;
  }
};

}  // namespace js
}  // namespace gyre
