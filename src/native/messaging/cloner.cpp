#include "native/messaging/cloner.hpp"

#include <v8-value-serializer.h>
#include <v8-wasm.h>

#include <cstring>

namespace gyre::messaging {

// A serialised value, and what it refers to by number.
struct Parcel {
  js::Bytes value;
  js::Bytes objects;  // What the transferred objects packed. It is read first.
  std::vector<std::shared_ptr<v8::BackingStore>> transferred;
  std::vector<std::shared_ptr<v8::BackingStore>> shared;
  std::vector<v8::CompiledWasmModule> modules;
  std::vector<js::Replica> natives;
};

namespace {

// What follows V8's tag for an object that it leaves to us.
enum class HostKind : std::uint8_t { packed, transferred, native };

}  // namespace

// V8 writes into the message itself for as long as that has room, and then into a parcel.
class Cloner::Writer final : public v8::ValueSerializer::Delegate {
 public:
  Writer(Cloner& cloner, const Transfer& transfer, Message& message)
      : cloner_(cloner), runtime_(cloner.runtime_), transfer_(transfer), message_(message) {}

  bool write_all(js::Value value) {
    const bool transfers = !transfer_.buffers.empty() || !transfer_.objects.empty();
    if (!write(value, &Parcel::value) || (transfers && !give_away())) return false;
    if (parcel_ == nullptr) return true;
    if (message_.size > 0) parcel_->value = js::Bytes(std::as_bytes(message_.small()));
    message_.size = 0;
    message_.parcel = std::move(parcel_);
    return true;
  }

 private:
  Parcel& parcel() {
    if (parcel_ == nullptr) parcel_ = std::make_shared<Parcel>();
    return *parcel_;
  }

  bool write(js::Value value, js::Bytes Parcel::* section) {
    section_ = section;
    v8::ValueSerializer serializer(runtime_.isolate(), this);
    serializer_ = &serializer;
    for (std::uint32_t id = 0; id < transfer_.buffers.size(); id++) {
      serializer.TransferArrayBuffer(id, transfer_.buffers[id]);
    }
    serializer.WriteHeader();
    if (serializer.WriteValue(runtime_.context(), value).IsNothing()) return false;
    const auto [data, size] = serializer.Release();
    if (data != message_.bytes.data()) return (parcel().*section).resize(size);
    message_.size = static_cast<std::uint8_t>(size);
    return true;
  }

  // A getter may have spoilt the list since it was checked, so all is checked before any is taken.
  bool give_away() {
    for (auto buffer : transfer_.buffers) {
      if (buffer->WasDetached() || !buffer->IsDetachable()) {
        return refuse("An ArrayBuffer is detached and could not be cloned").IsJust();
      }
    }
    if (!transfer_.objects.empty()) {
      js::Value packed = cloner_.hooks_.give_away.call(runtime_, nothing(), transfer_.objects);
      if (packed.IsEmpty() || !write(packed, &Parcel::objects)) return false;
    }
    return std::ranges::all_of(transfer_.buffers, [&](auto buffer) {
      parcel().transferred.push_back(buffer->GetBackingStore());
      return buffer->Detach(js::Value()).IsJust();
    });
  }

  [[nodiscard]] js::Value nothing() const { return v8::Undefined(runtime_.isolate()); }

  v8::Maybe<bool> refuse(std::string_view reason) {
    ThrowDataCloneError(js::intern(runtime_.isolate(), reason));
    return v8::Nothing<bool>();
  }

  v8::Maybe<bool> write_reference(HostKind kind, std::size_t index) {
    serializer_->WriteUint32(std::to_underlying(kind));
    serializer_->WriteUint32(static_cast<std::uint32_t>(index));
    return v8::Just(true);
  }

  void ThrowDataCloneError(v8::Local<v8::String> reason) override {
    cloner_.hooks_.refuse.call(runtime_, nothing(), reason);
  }

  bool HasCustomHostObject(v8::Isolate* /*isolate*/) override { return true; }

  v8::Maybe<bool> IsHostObject(v8::Isolate* isolate, Object object) override {
    if (object->InternalFieldCount() > 0 || cloner_.is_marked(object)) return v8::Just(true);
    if (cloner_.plain_prototype_ == object->GetPrototypeV2()) return v8::Just(false);
    auto trait = cloner_.trait_.Get(isolate).As<v8::Name>();
    return v8::Just(!object->GetRealNamedProperty(runtime_.context(), trait).IsEmpty());
  }

  v8::Maybe<bool> WriteHostObject(v8::Isolate* isolate, Object object) override {
    const auto& given = transfer_.objects;
    if (const auto found = std::ranges::find(given, object); found != given.end()) {
      return write_reference(HostKind::transferred, found - given.begin());
    }
    if (const js::Native* native = js::Native::unwrap(isolate, object)) {
      if (js::Replica replica = native->replica()) {
        parcel().natives.push_back(std::move(replica));
        return write_reference(HostKind::native, parcel().natives.size() - 1);
      }
    }
    if (cloner_.is_marked(object)) return refuse("Cannot clone object of unsupported type.");
    js::Value packed = cloner_.hooks_.pack.call(runtime_, nothing(), object);
    if (packed.IsEmpty()) return v8::Nothing<bool>();
    std::ignore = write_reference(HostKind::packed, 0);
    return serializer_->WriteValue(runtime_.context(), packed);
  }

  v8::Maybe<std::uint32_t> GetSharedArrayBufferId(
      v8::Isolate* /*isolate*/, v8::Local<v8::SharedArrayBuffer> buffer) override {
    parcel().shared.push_back(buffer->GetBackingStore());
    return v8::Just(static_cast<std::uint32_t>(parcel().shared.size() - 1));
  }

  v8::Maybe<std::uint32_t> GetWasmModuleTransferId(
      v8::Isolate* /*isolate*/, v8::Local<v8::WasmModuleObject> module) override {
    parcel().modules.push_back(module->GetCompiledModule());
    return v8::Just(static_cast<std::uint32_t>(parcel().modules.size() - 1));
  }

  void* ReallocateBufferMemory(void* old, std::size_t size, std::size_t* granted) override {
    if (size <= Message::capacity && section_ == &Parcel::value) {
      *granted = Message::capacity;
      return message_.bytes.data();
    }
    js::Bytes& bytes = parcel().*section_;
    if (!bytes.resize(size)) return nullptr;
    if (old == message_.bytes.data()) std::memcpy(bytes.data(), old, Message::capacity);
    *granted = size;
    return bytes.data();
  }

  void FreeBufferMemory(void* /*buffer*/) override {}

  Cloner& cloner_;
  js::Runtime& runtime_;
  const Transfer& transfer_;
  Message& message_;
  std::shared_ptr<Parcel> parcel_;
  js::Bytes Parcel::* section_ = nullptr;
  v8::ValueSerializer* serializer_ = nullptr;
};

// It trusts its input, which only a Writer of this process can have made.
class Cloner::Reader final : public v8::ValueDeserializer::Delegate {
 public:
  Reader(Cloner& cloner, const Parcel* parcel)
      : cloner_(cloner), runtime_(cloner.runtime_), parcel_(parcel) {}

  js::Value read_parcel() {
    v8::Isolate* isolate = runtime_.isolate();
    for (const auto& store : parcel_->transferred) {
      buffers_.push_back(v8::ArrayBuffer::New(isolate, store));
    }
    if (parcel_->objects.size() > 0) {
      js::Value packed = read(parcel_->objects.span());
      if (packed.IsEmpty()) return {};
      objects_ = cloner_.hooks_.take_over.call(runtime_, v8::Undefined(isolate), packed);
      if (objects_.IsEmpty()) return {};
    }
    return read(parcel_->value.span());
  }

  js::Value read(std::span<const std::byte> bytes) {
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    v8::ValueDeserializer deserializer(runtime_.isolate(), data, bytes.size(), this);
    deserializer_ = &deserializer;
    for (std::uint32_t id = 0; id < buffers_.size(); id++) {
      deserializer.TransferArrayBuffer(id, buffers_[id]);
    }
    if (deserializer.ReadHeader(context_).IsNothing()) return {};
    return deserializer.ReadValue(context_).FromMaybe(js::Value());
  }

 private:
  js::Value read_host(v8::Isolate* isolate) {
    std::uint32_t kind = 0;
    std::uint32_t index = 0;
    if (!deserializer_->ReadUint32(&kind) || !deserializer_->ReadUint32(&index)) return {};
    switch (static_cast<HostKind>(kind)) {
      case HostKind::transferred: return js::element_of(runtime_, objects_, index);
      case HostKind::native: return parcel_->natives[index](runtime_);
      case HostKind::packed: break;
    }
    js::Value packed;
    if (!deserializer_->ReadValue(context_).ToLocal(&packed)) return {};
    return cloner_.hooks_.unpack.call(runtime_, v8::Undefined(isolate), packed);
  }

  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate* isolate) override {
    const v8::Isolate::AllowJavascriptExecutionScope allowed(isolate);
    return read_host(isolate).As<v8::Object>();
  }

  v8::MaybeLocal<v8::SharedArrayBuffer> GetSharedArrayBufferFromId(v8::Isolate* isolate,
                                                                   std::uint32_t id) override {
    return v8::SharedArrayBuffer::New(isolate, parcel_->shared[id]);
  }

  v8::MaybeLocal<v8::WasmModuleObject> GetWasmModuleFromId(v8::Isolate* isolate,
                                                           std::uint32_t id) override {
    return v8::WasmModuleObject::FromCompiledModule(isolate, parcel_->modules[id]);
  }

  Cloner& cloner_;
  js::Runtime& runtime_;
  const Parcel* parcel_;
  v8::Local<v8::Context> context_ = runtime_.isolate()->GetCurrentContext();
  std::vector<v8::Local<v8::ArrayBuffer>> buffers_;
  js::Value objects_;
  v8::ValueDeserializer* deserializer_ = nullptr;
};

Cloner::Cloner(js::Runtime& runtime)
    : runtime_(runtime),
      plain_prototype_(runtime.isolate(), v8::Object::New(runtime.isolate())->GetPrototypeV2()) {}

void Cloner::configure(js::Value trait, CloneHooks hooks) {
  trait_.Reset(runtime_.isolate(), trait);
  hooks_ = std::move(hooks);
}

void Cloner::mark_uncloneable(Object object) {
  v8::Isolate* isolate = runtime_.isolate();
  if (mark_.IsEmpty()) mark_.Reset(isolate, v8::Private::New(isolate));
  std::ignore = object->SetPrivate(runtime_.context(), mark_.Get(isolate), v8::True(isolate));
}

bool Cloner::is_marked(Object object) const {
  return !mark_.IsEmpty() &&
         object->HasPrivate(runtime_.context(), mark_.Get(runtime_.isolate())).FromMaybe(false);
}

// V8's API can only rule the other kinds out one by one, which takes longer than cloning.
bool Cloner::is_ordinary(js::Value value) const {
  using v8::internal::Internals;
  const auto address = v8::internal::ValueHelper::ValueAsAddress(*value);
  return Internals::HasHeapObjectTag(address) &&
         Internals::GetInstanceType(address) == Internals::kJSObjectType &&
         !is_marked(value.As<v8::Object>());
}

bool Cloner::write(js::Value value, const Transfer& transfer, Message& into) {
  return Writer(*this, transfer, into).write_all(value);
}

js::Value Cloner::read(const Message& message) {
  Reader reader(*this, message.parcel.get());
  return message.parcel ? reader.read_parcel() : reader.read(std::as_bytes(message.small()));
}

}  // namespace gyre::messaging
