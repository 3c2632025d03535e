// Node-API: array buffers, their views, and Node's Buffer.
#include <cstring>

#include "native/napi/env.hpp"

namespace gyre::napi {
namespace {

using ArrayBuffer = v8::Local<v8::ArrayBuffer>;

struct ViewKind {
  const char* name;
  std::size_t element_size;
  bool (v8::Value::*is)() const;
  Value (*make)(Value memory, std::size_t offset, std::size_t length);
};

template <class View>
Value make_view(Value memory, std::size_t offset, std::size_t length) {
  if (memory->IsArrayBuffer()) return View::New(memory.As<v8::ArrayBuffer>(), offset, length);
  return View::New(memory.As<v8::SharedArrayBuffer>(), offset, length);
}

// By napi_typedarray_type.
constexpr ViewKind view_kinds[] = {
    {"Int8Array", 1, &v8::Value::IsInt8Array, make_view<v8::Int8Array>},
    {"Uint8Array", 1, &v8::Value::IsUint8Array, make_view<v8::Uint8Array>},
    {"Uint8ClampedArray", 1, &v8::Value::IsUint8ClampedArray, make_view<v8::Uint8ClampedArray>},
    {"Int16Array", 2, &v8::Value::IsInt16Array, make_view<v8::Int16Array>},
    {"Uint16Array", 2, &v8::Value::IsUint16Array, make_view<v8::Uint16Array>},
    {"Int32Array", 4, &v8::Value::IsInt32Array, make_view<v8::Int32Array>},
    {"Uint32Array", 4, &v8::Value::IsUint32Array, make_view<v8::Uint32Array>},
    {"Float32Array", 4, &v8::Value::IsFloat32Array, make_view<v8::Float32Array>},
    {"Float64Array", 8, &v8::Value::IsFloat64Array, make_view<v8::Float64Array>},
    {"BigInt64Array", 8, &v8::Value::IsBigInt64Array, make_view<v8::BigInt64Array>},
    {"BigUint64Array", 8, &v8::Value::IsBigUint64Array, make_view<v8::BigUint64Array>},
    {"Float16Array", 2, &v8::Value::IsFloat16Array, make_view<v8::Float16Array>},
};

bool is_memory(napi_value value) {
  return given(value) &&
         (to_local(value)->IsArrayBuffer() || to_local(value)->IsSharedArrayBuffer());
}

std::span<std::byte> bytes_of(Value memory) {
  const auto of = [](auto buffer) {
    return std::span(static_cast<std::byte*>(buffer->Data()), buffer->ByteLength());
  };
  return memory->IsArrayBuffer() ? of(memory.As<v8::ArrayBuffer>())
                                 : of(memory.As<v8::SharedArrayBuffer>());
}

bool fits(napi_value memory, std::size_t offset, std::size_t length, std::size_t element_size = 1) {
  const std::size_t size = bytes_of(to_local(memory)).size();
  return offset <= size && length <= (size - offset) / element_size;
}

napi_status refuse_range(napi_env env, const char* code, const std::string& message,
                         napi_status status = napi_pending_exception) {
  napi_throw_range_error(env, code, message.c_str());
  return status;
}

napi_status refuse_size(napi_env env) {
  return refuse_range(env, "ERR_MEMORY_ALLOCATION_FAILED", "Array buffer allocation failed");
}

napi_status give_as_buffer(napi_env env, Value memory, std::size_t offset, std::size_t length,
                           napi_value* result) {
  const Object view = make_view<v8::Uint8Array>(memory, offset, length).As<v8::Object>();
  const Value prototype = env->addons.buffer_prototype.Get(env->isolate);
  if (view->SetPrototypeV2(env->context(), prototype).IsNothing()) return napi_pending_exception;
  return give(view, result);
}

// Any of the results may be left out.
void describe_view(napi_value value, std::size_t* byte_length, void** data,
                   napi_value* memory = nullptr, std::size_t* offset = nullptr) {
  const auto view = to_local(value).As<v8::ArrayBufferView>();
  if (given(byte_length)) *byte_length = view->ByteLength();
  if (given(offset)) *offset = view->ByteOffset();
  // This moves a small array's bytes out of the heap, where their address would change.
  if (given(data)) *data = static_cast<std::byte*>(view->Buffer()->Data()) + view->ByteOffset();
  if (given(memory)) *memory = to_napi(view->Buffer());
}

// An add-on's memory, while V8 has the use of it.
struct Loan {
  std::shared_ptr<FreedMemory> freed;
  Reference* finalizer;
};

void end_loan(void* /*data*/, std::size_t /*length*/, void* own) {
  const std::unique_ptr<Loan> loan(static_cast<Loan*>(own));
  const std::scoped_lock lock(loan->freed->mutex);
  if (!loan->freed->wakeup) return;  // The runtime has called the finalizer at its end.
  loan->freed->finalizers.push_back(loan->finalizer);
  loan->freed->wakeup->send();
}

}  // namespace

extern "C" {

napi_status napi_is_arraybuffer(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsArrayBuffer);
}

napi_status node_api_is_sharedarraybuffer(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsSharedArrayBuffer);
}

napi_status napi_is_typedarray(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsTypedArray);
}

napi_status napi_is_dataview(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsDataView);
}

napi_status napi_is_buffer(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsArrayBufferView);
}

napi_status napi_create_arraybuffer(napi_env env, std::size_t length, void** data,
                                    napi_value* result) {
  return scripted(env, given(result), [&] {
    ArrayBuffer buffer;
    if (!v8::ArrayBuffer::MaybeNew(env->isolate, length).ToLocal(&buffer)) return refuse_size(env);
    if (given(data)) *data = buffer->Data();
    return give(buffer, result);
  });
}

napi_status node_api_create_sharedarraybuffer(napi_env env, std::size_t length, void** data,
                                              napi_value* result) {
  return scripted(env, given(result), [&] {
    v8::Local<v8::SharedArrayBuffer> buffer;
    if (!v8::SharedArrayBuffer::MaybeNew(env->isolate, length).ToLocal(&buffer))
      return refuse_size(env);
    if (given(data)) *data = buffer->Data();
    return give(buffer, result);
  });
}

napi_status napi_create_external_arraybuffer(napi_env env, void* data, std::size_t length,
                                             napi_finalize finalize, void* hint,
                                             napi_value* result) {
  return scripted(env, given(result) && (given(data) || length == 0), [&] {
    if (length > v8::ArrayBuffer::kMaxByteLength) return refuse_size(env);
    auto* finalizer = new Reference(*env, {}, 0, Reference::Owner::runtime, {finalize, data, hint});
    auto store = v8::ArrayBuffer::NewBackingStore(data, length, end_loan,
                                                  new Loan{env->addons.freed_memory, finalizer});
    const ArrayBuffer buffer = v8::ArrayBuffer::New(env->isolate, std::move(store));
    // Another thread could outlast this runtime, at whose end the add-on frees the memory.
    env->addons.call(Hook::pin_memory, {buffer});
    return give(buffer, result);
  });
}

napi_status node_api_create_external_sharedarraybuffer(napi_env env, void* data, std::size_t length,
                                                       node_api_noenv_finalize finalize, void* hint,
                                                       napi_value* result) {
  return scripted(env, given(result) && (given(data) || length == 0), [&] {
    if (length > v8::ArrayBuffer::kMaxByteLength) return refuse_size(env);
    using Release = std::pair<node_api_noenv_finalize, void*>;
    const auto release = [](void* memory, std::size_t, void* own) {
      const std::unique_ptr<Release> call(static_cast<Release*>(own));
      if (call->first != nullptr) call->first(memory, call->second);
    };
    auto store =
        v8::SharedArrayBuffer::NewBackingStore(data, length, release, new Release(finalize, hint));
    return give(v8::SharedArrayBuffer::New(env->isolate, std::move(store)), result);
  });
}

napi_status napi_get_arraybuffer_info(napi_env env, napi_value buffer, void** data,
                                      std::size_t* length) {
  return plain(env, is_memory(buffer), [&] {
    const auto bytes = bytes_of(to_local(buffer));
    if (given(data)) *data = bytes.data();
    if (given(length)) *length = bytes.size();
  });
}

napi_status napi_detach_arraybuffer(napi_env env, napi_value value) {
  return plain(env, given(value), [&] {
    if (!to_local(value)->IsArrayBuffer()) return napi_arraybuffer_expected;
    const auto buffer = to_local(value).As<v8::ArrayBuffer>();
    // The slab of small Buffers has a key, for want of which V8 throws.
    const v8::TryCatch attempt(env->isolate);
    const bool detached = buffer->IsDetachable() && buffer->Detach({}).IsJust();
    return detached ? napi_ok : napi_detachable_arraybuffer_expected;
  });
}

napi_status napi_is_detached_arraybuffer(napi_env env, napi_value value, bool* result) {
  return plain(env, given(value, result), [&] {
    *result =
        to_local(value)->IsArrayBuffer() && to_local(value).As<v8::ArrayBuffer>()->WasDetached();
  });
}

napi_status napi_create_typedarray(napi_env env, napi_typedarray_type type, std::size_t length,
                                   napi_value memory, std::size_t offset, napi_value* result) {
  const bool known = static_cast<std::size_t>(type) < std::size(view_kinds);
  return scripted(env, known && is_memory(memory) && given(result), [&] {
    const ViewKind& kind = view_kinds[type];
    if (offset % kind.element_size != 0) {
      const std::string message = std::string("start offset of ") + kind.name +
                                  " should be a multiple of " + std::to_string(kind.element_size);
      return refuse_range(env, "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT", message,
                          napi_generic_failure);
    }
    if (!fits(memory, offset, length, kind.element_size)) {
      return refuse_range(env, "ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length",
                          napi_generic_failure);
    }
    return give(kind.make(to_local(memory), offset, length), result);
  });
}

napi_status napi_get_typedarray_info(napi_env env, napi_value value, napi_typedarray_type* type,
                                     std::size_t* length, void** data, napi_value* memory,
                                     std::size_t* offset) {
  return plain(env, given(value) && to_local(value)->IsTypedArray(), [&] {
    const auto array = to_local(value).As<v8::TypedArray>();
    if (given(type)) {
      const auto* kind = std::ranges::find_if(
          view_kinds, [&](const ViewKind& each) { return (*array->*each.is)(); });
      *type = static_cast<napi_typedarray_type>(kind - view_kinds);
    }
    if (given(length)) *length = array->Length();
    describe_view(value, nullptr, data, memory, offset);
  });
}

napi_status napi_create_dataview(napi_env env, std::size_t length, napi_value memory,
                                 std::size_t offset, napi_value* result) {
  return scripted(env, is_memory(memory) && given(result), [&] {
    if (fits(memory, offset, length))
      return give(make_view<v8::DataView>(to_local(memory), offset, length), result);
    return refuse_range(env, "ERR_NAPI_INVALID_DATAVIEW_ARGS",
                        "byte_offset + byte_length should be less than or equal to the size in "
                        "bytes of the array passed in");
  });
}

napi_status napi_get_dataview_info(napi_env env, napi_value value, std::size_t* length, void** data,
                                   napi_value* memory, std::size_t* offset) {
  return plain(env, given(value) && to_local(value)->IsDataView(),
               [&] { describe_view(value, length, data, memory, offset); });
}

napi_status napi_create_buffer(napi_env env, std::size_t length, void** data, napi_value* result) {
  const napi_status status = napi_create_arraybuffer(env, length, data, result);
  return status != napi_ok
             ? status
             : node_api_create_buffer_from_arraybuffer(env, *result, 0, length, result);
}

napi_status napi_create_buffer_copy(napi_env env, std::size_t length, const void* source,
                                    void** data, napi_value* result) {
  void* copy = nullptr;
  const napi_status status = napi_create_buffer(env, length, &copy, result);
  if (status != napi_ok) return status;
  if (length > 0) std::memcpy(copy, source, length);
  if (given(data)) *data = copy;
  return napi_ok;
}

napi_status napi_create_external_buffer(napi_env env, std::size_t length, void* data,
                                        napi_finalize finalize, void* hint, napi_value* result) {
  const napi_status status =
      napi_create_external_arraybuffer(env, data, length, finalize, hint, result);
  return status != napi_ok
             ? status
             : node_api_create_buffer_from_arraybuffer(env, *result, 0, length, result);
}

napi_status node_api_create_buffer_from_arraybuffer(napi_env env, napi_value memory,
                                                    std::size_t offset, std::size_t length,
                                                    napi_value* result) {
  return scripted(env, given(memory, result) && to_local(memory)->IsArrayBuffer(), [&] {
    if (fits(memory, offset, length))
      return give_as_buffer(env, to_local(memory), offset, length, result);
    return refuse_range(env, "ERR_OUT_OF_RANGE", "The byte offset + length is out of range");
  });
}

napi_status napi_get_buffer_info(napi_env env, napi_value value, void** data, std::size_t* length) {
  return plain(env, given(value) && to_local(value)->IsArrayBufferView(),
               [&] { describe_view(value, length, data); });
}

}  // extern "C"
}  // namespace gyre::napi
