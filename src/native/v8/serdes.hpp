// v8.Serializer and v8.Deserializer. Each asks its owner about objects that V8 cannot handle.
#pragma once

#include <v8-value-serializer.h>

#include <map>

#include "engine/held.hpp"

namespace gyre::serdes {

// The methods that a program's subclass may define.
inline js::Value ask(js::Native& asker, const char* method, js::Value argument) {
  js::Runtime& runtime = asker.runtime();
  js::Value function = js::property_of(runtime, asker.owner(), method);
  if (function.IsEmpty()) return {};
  if (!function->IsFunction()) {
    return js::raise(runtime.isolate(), {nullptr, std::string(method) + " is not a function",
                                         js::Failure::Kind::type});
  }
  return function.As<v8::Function>()
      ->Call(runtime.isolate(), runtime.context(), asker.owner(), 1, &argument)
      .FromMaybe(js::Value());
}

class Serializer final : public js::Native, v8::ValueSerializer::Delegate {
 public:
  static constexpr js::NativeType type{"Serializer"};
  explicit Serializer(js::Runtime& runtime)
      : Native(runtime, type), engine_(runtime.isolate(), this) {}

  void write_header() { engine_.WriteHeader(); }
  void write_value(js::Value value) {
    std::ignore = engine_.WriteValue(runtime().context(), value);
  }
  void write_uint32(std::uint32_t value) { engine_.WriteUint32(value); }
  void write_uint64(std::uint32_t high, std::uint32_t low) {
    engine_.WriteUint64((std::uint64_t{high} << 32U) | low);
  }
  void write_double(double value) { engine_.WriteDouble(value); }
  void write_bytes(std::span<const std::byte> bytes) {
    engine_.WriteRawBytes(bytes.data(), bytes.size());
  }
  void transfer(std::uint32_t id, v8::Local<v8::ArrayBuffer> buffer) {
    // V8 takes each buffer once.
    if (std::ranges::any_of(transferred_, [&](auto& known) { return known == buffer; })) return;
    transferred_.emplace_back(runtime().isolate(), buffer);
    engine_.TransferArrayBuffer(id, buffer);
  }
  void leave_views(bool to_owner) { engine_.SetTreatArrayBufferViewsAsHostObjects(to_owner); }

  js::Bytes release() {
    js::Bytes written = std::exchange(bytes_, {});
    GYRE_CHECK(written.resize(engine_.Release().second));
    return written;
  }

 private:
  void ThrowDataCloneError(v8::Local<v8::String> message) override {
    js::Value error = ask(*this, "_getDataCloneError", message);
    if (!error.IsEmpty()) runtime().isolate()->ThrowException(error);
  }

  v8::Maybe<bool> WriteHostObject(v8::Isolate* /*isolate*/, v8::Local<v8::Object> object) override {
    return ask(*this, "_writeHostObject", object).IsEmpty() ? v8::Nothing<bool>() : v8::Just(true);
  }

  v8::Maybe<std::uint32_t> GetSharedArrayBufferId(
      v8::Isolate* /*isolate*/, v8::Local<v8::SharedArrayBuffer> buffer) override {
    js::Value id = ask(*this, "_getSharedArrayBufferId", buffer);
    return id.IsEmpty() ? v8::Nothing<std::uint32_t>() : id->Uint32Value(runtime().context());
  }

  void* ReallocateBufferMemory(void* /*old*/, std::size_t size, std::size_t* granted) override {
    *granted = size;
    return bytes_.resize(size) ? bytes_.data() : nullptr;
  }

  void FreeBufferMemory(void* /*buffer*/) override {}

  js::Bytes bytes_;
  std::vector<v8::Global<v8::ArrayBuffer>> transferred_;
  v8::ValueSerializer engine_;
};

class Deserializer final : public js::Native, v8::ValueDeserializer::Delegate {
 public:
  static constexpr js::NativeType type{"Deserializer"};
  Deserializer(js::Runtime& runtime, js::Held<const std::byte> input)
      : Native(runtime, type),
        input_(std::move(input)),
        engine_(runtime.isolate(), reinterpret_cast<const std::uint8_t*>(input_.span().data()),
                input_.span().size(), this) {}

  void read_header() { std::ignore = engine_.ReadHeader(runtime().context()); }
  js::Value read_value() { return engine_.ReadValue(runtime().context()).FromMaybe(js::Value()); }
  std::uint32_t version() { return engine_.GetWireFormatVersion(); }

  // These are empty past the end of the input.
  std::optional<std::uint32_t> read_uint32() { return read(&v8::ValueDeserializer::ReadUint32); }
  std::optional<double> read_double() { return read(&v8::ValueDeserializer::ReadDouble); }
  std::optional<std::pair<std::uint32_t, std::uint32_t>> read_uint64() {
    return read(&v8::ValueDeserializer::ReadUint64).transform([](std::uint64_t value) {
      return std::pair{static_cast<std::uint32_t>(value >> 32U), static_cast<std::uint32_t>(value)};
    });
  }
  // Where in the input they begin.
  std::optional<std::size_t> skip_bytes(std::size_t length) {
    const void* start = nullptr;
    if (!engine_.ReadRawBytes(length, &start)) return std::nullopt;
    return static_cast<const std::byte*>(start) - input_.span().data();
  }

  void transfer(std::uint32_t id, js::Value buffer) {
    if (buffer->IsArrayBuffer()) engine_.TransferArrayBuffer(id, buffer.As<v8::ArrayBuffer>());
    if (buffer->IsSharedArrayBuffer()) shared_[id].Reset(runtime().isolate(), buffer);
  }

 private:
  template <class T>
  std::optional<T> read(bool (v8::ValueDeserializer::*reader)(T*)) {
    T value{};
    return (engine_.*reader)(&value) ? std::optional(value) : std::nullopt;
  }

  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate* isolate) override {
    const v8::Isolate::AllowJavascriptExecutionScope allowed(isolate);
    js::Value object = ask(*this, "_readHostObject", v8::Undefined(isolate));
    if (object.IsEmpty() || object->IsObject()) return object.As<v8::Object>();
    js::raise(isolate, {nullptr, "readHostObject must return an object", js::Failure::Kind::type});
    return {};
  }

  v8::MaybeLocal<v8::SharedArrayBuffer> GetSharedArrayBufferFromId(v8::Isolate* isolate,
                                                                   std::uint32_t id) override {
    const auto found = shared_.find(id);
    if (found == shared_.end()) return Delegate::GetSharedArrayBufferFromId(isolate, id);
    return found->second.Get(isolate).As<v8::SharedArrayBuffer>();
  }

  js::Held<const std::byte> input_;
  std::map<std::uint32_t, v8::Global<v8::Value>> shared_;
  v8::ValueDeserializer engine_;
};

}  // namespace gyre::serdes
