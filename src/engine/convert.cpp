#include "engine/convert.hpp"

namespace gyre::js {
namespace {

template <class Buffer>
Memory whole(v8::Local<Buffer> buffer) {
  return {buffer->Data(), buffer->ByteLength()};
}

}  // namespace

Memory find_memory(Value value) {
  if (value->IsArrayBufferView()) {
    auto view = value.As<v8::ArrayBufferView>();
    // GetContents copies an array that is on V8's heap, as those of up to 64 bytes may be.
    // Buffer() moves it off the heap, where the collector cannot relocate it.
    std::uint8_t copy[64];
    const auto contents = view->GetContents(copy);
    return {contents.data() == copy ? view->Buffer()->Data() : contents.data(), contents.size()};
  }
  if (value->IsArrayBuffer()) return whole(value.As<v8::ArrayBuffer>());
  if (value->IsSharedArrayBuffer()) return whole(value.As<v8::SharedArrayBuffer>());
  return {nullptr, Memory::none};
}

Value make_array(v8::Isolate* isolate, std::span<Value> elements) {
  if (std::ranges::any_of(elements, [](Value element) { return element.IsEmpty(); })) return {};
  return v8::Array::New(isolate, elements.data(), elements.size());
}

Value element_of(Runtime& runtime, Value array, std::uint32_t index) {
  return array.As<v8::Object>()->Get(runtime.context(), index).FromMaybe(Value());
}

Value property_of(Runtime& runtime, Value object, std::string_view name) {
  auto key = intern(runtime.isolate(), name);
  return object.As<v8::Object>()->Get(runtime.context(), key).FromMaybe(Value());
}

}  // namespace gyre::js
