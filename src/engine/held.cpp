#include "engine/held.hpp"

namespace gyre::js {

bool hold_memory(Value value, bool writable, std::span<std::byte>& memory,
                 std::shared_ptr<void>& keeper) {
  if (!memory_of(value, memory)) return false;
  if (value->IsArrayBufferView()) value = value.As<v8::ArrayBufferView>()->Buffer();
  auto store = value->IsSharedArrayBuffer() ? value.As<v8::SharedArrayBuffer>()->GetBackingStore()
                                            : value.As<v8::ArrayBuffer>()->GetBackingStore();
  if (store->IsShared() || !store->IsResizableByUserJavaScript()) {
    keeper = std::move(store);
    return true;
  }
  if (writable) return false;
  auto copy = std::make_shared<Bytes>(memory);
  memory = copy->span();
  keeper = std::move(copy);
  return true;
}

}  // namespace gyre::js
