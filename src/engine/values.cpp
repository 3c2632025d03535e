#include "engine/values.hpp"

#include <v8-exception.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "gyre/check.hpp"

namespace gyre::js {
namespace {

constexpr std::size_t max_string_length = v8::String::kMaxLength;

template <class Make>
Value bounded_string(v8::Isolate* isolate, std::size_t length, Make make) {
  v8::Local<v8::String> string;
  if (length <= max_string_length && make(static_cast<int>(length)).ToLocal(&string)) return string;
  return raise(isolate,
               {"ERR_STRING_TOO_LONG", "Cannot create a string longer than 0x1fffffe8 characters"});
}

// A message may quote its caller's input, which can be as long as any string.
v8::Local<v8::String> message_string(v8::Isolate* isolate, std::string_view text) {
  return make_string(isolate, text.substr(0, max_string_length)).As<v8::String>();
}

v8::Local<v8::Object> system_error(v8::Isolate* isolate, Error error, std::string_view message) {
  auto object = v8::Exception::Error(message_string(isolate, message)).As<v8::Object>();
  define(isolate, object, "errno", v8::Integer::New(isolate, error.number()));
  define(isolate, object, "code", intern(isolate, error.name()));
  if (error.syscall != nullptr) define(isolate, object, "syscall", intern(isolate, error.syscall));
  return object;
}

}  // namespace

Bytes::Bytes(std::span<const std::byte> copied) {
  GYRE_CHECK(resize(copied.size()));
  if (!copied.empty()) std::memcpy(data(), copied.data(), copied.size());
}

bool Bytes::resize(std::size_t size) {
  if (size == 0) {
    data_.reset();
  } else {
    auto* moved = static_cast<std::byte*>(buffer_memory::resize(data_.get(), size));
    if (moved == nullptr) return false;
    std::ignore = data_.release();
    data_.reset(moved);
  }
  size_ = size;
  return true;
}

v8::Local<v8::ArrayBuffer> Bytes::release(v8::Isolate* isolate) {
  if (data_ == nullptr) return v8::ArrayBuffer::New(isolate, 0);
  auto free_bytes = [](void* data, std::size_t, void*) { buffer_memory::release(data); };
  return v8::ArrayBuffer::New(
      isolate, v8::ArrayBuffer::NewBackingStore(data_.release(), std::exchange(size_, 0),
                                                free_bytes, nullptr));
}

v8::Local<v8::String> intern(v8::Isolate* isolate, std::string_view ascii) {
  return v8::String::NewFromOneByte(isolate, reinterpret_cast<const std::uint8_t*>(ascii.data()),
                                    v8::NewStringType::kInternalized,
                                    static_cast<int>(ascii.size()))
      .ToLocalChecked();
}

Value make_string(v8::Isolate* isolate, std::string_view utf8) {
  return bounded_string(isolate, utf8.size(), [&](int length) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `length` is its size.
    return v8::String::NewFromUtf8(isolate, utf8.data(), v8::NewStringType::kNormal, length);
  });
}

Value make_string(v8::Isolate* isolate, Latin1 latin1) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(latin1.text.data());
  return bounded_string(isolate, latin1.text.size(), [&](int length) {
    return v8::String::NewFromOneByte(isolate, bytes, v8::NewStringType::kNormal, length);
  });
}

Value make_string(v8::Isolate* isolate, std::u16string_view utf16) {
  const auto* units = reinterpret_cast<const std::uint16_t*>(utf16.data());
  return bounded_string(isolate, utf16.size(), [&](int length) {
    return v8::String::NewFromTwoByte(isolate, units, v8::NewStringType::kNormal, length);
  });
}

std::string to_utf8(v8::Isolate* isolate, v8::Local<v8::String> string) {
  // V8 measures and then transcodes, which a path or a name is too short to repay.
  constexpr std::size_t short_text = 128;
  if (const v8::String::ValueView view(isolate, string); view.is_one_byte()) {
    const std::span units(view.data8(), view.length());
    auto is_ascii = [](std::uint8_t unit) { return unit < 0x80; };
    if (units.size() <= short_text && std::ranges::all_of(units, is_ascii)) {
      return {units.begin(), units.end()};
    }
  }
  std::string text;
  const std::size_t size = string->Utf8LengthV2(isolate);
  text.resize_and_overwrite(size, [&](char* data, std::size_t) {
    return string->WriteUtf8V2(isolate, data, size, v8::String::WriteFlags::kReplaceInvalidUtf8);
  });
  return text;
}

Value make_error(v8::Isolate* isolate, const Failure& failure) {
  auto message = message_string(isolate, failure.message);
  Value error;
  switch (failure.kind) {
    case Failure::Kind::error: error = v8::Exception::Error(message); break;
    case Failure::Kind::type: error = v8::Exception::TypeError(message); break;
    case Failure::Kind::range: error = v8::Exception::RangeError(message); break;
    case Failure::Kind::syntax: error = v8::Exception::SyntaxError(message); break;
  }
  if (failure.code != nullptr) {
    define(isolate, error.As<v8::Object>(), "code", intern(isolate, failure.code));
  }
  return error;
}

Value make_error(v8::Isolate* isolate, Error error) {
  const std::string call = error.syscall != nullptr ? std::string(error.syscall) + " " : "";
  return system_error(isolate, error, call + error.name());
}

Value make_error(v8::Isolate* isolate, const FileError& failure) {
  const auto& [error, path, dest] = failure;
  std::string message = std::string(error.name()) + ": " + error.message();
  if (error.syscall != nullptr) message += std::string(", ") + error.syscall;
  if (!path.empty()) message += " '" + path + "'";
  if (!dest.empty()) message += " -> '" + dest + "'";
  auto object = system_error(isolate, error, message);
  if (!path.empty()) define(isolate, object, "path", message_string(isolate, path));
  if (!dest.empty()) define(isolate, object, "dest", message_string(isolate, dest));
  return object;
}

Value raise(v8::Isolate* isolate, const Failure& failure) {
  isolate->ThrowException(make_error(isolate, failure));
  return {};
}

void define(v8::Isolate* isolate, v8::Local<v8::Object> object, std::string_view name,
            Value value) {
  // It fails only while a worker is being terminated, when nobody will read the object.
  std::ignore =
      object->CreateDataProperty(isolate->GetCurrentContext(), intern(isolate, name), value);
}

}  // namespace gyre::js
