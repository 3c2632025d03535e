#include "engine/native.hpp"

#include <v8-template.h>

#include "gyre/check.hpp"

namespace gyre::js {
namespace {

// V8's own objects have at most two internal fields, so the count alone tells ours from them.
constexpr int object_field = 0;
constexpr int owner_field = 1;
constexpr int field_count = 3;
constexpr auto tag = v8::kEmbedderDataTypeTagDefault;

class Wrappers final : public State {
 public:
  explicit Wrappers(Runtime& runtime) : runtime_(runtime) {
    auto shape = v8::ObjectTemplate::New(runtime.isolate());
    shape->SetInternalFieldCount(field_count);
    shape_.Reset(runtime.isolate(), shape);
    model_.Reset(runtime.isolate(), shape->NewInstance(runtime.context()).ToLocalChecked());
  }

  // Cloning, unlike instantiating a template, cannot fail on a full stack or in a dying worker.
  v8::Local<v8::Object> make() { return model_.Get(runtime_.isolate())->Clone(runtime_.isolate()); }

 private:
  Runtime& runtime_;
  v8::Global<v8::ObjectTemplate> shape_;
  v8::Global<v8::Object> model_;
};

}  // namespace

std::string NativeType::describe(Typings& typings) const {
  std::string brands;
  for (const NativeType* type = this; type != nullptr; type = type->base) {
    brands.append("readonly is").append(type->name).append(": never; ");
  }
  return typings.alias(name, "{ " + brands + "}");
}

Native::Native(Runtime& runtime, const NativeType& type) : runtime_(runtime), type_(type) {
  runtime.natives().push_back(*this);
}

Native::~Native() { runtime_.natives().remove(*this); }

void Native::pin() {
  if (pins_++ == 0 && !wrapper_.IsEmpty()) wrapper_.ClearWeak();
}

void Native::unpin() {
  GYRE_CHECK(pins_ > 0);
  if (--pins_ == 0 && !wrapper_.IsEmpty()) make_weak();
}

void Native::set_owner(Value owner) { wrapper()->SetInternalField(owner_field, owner); }

Value Native::owner() { return wrapper()->GetInternalField(owner_field).As<v8::Value>(); }

v8::Local<v8::Object> Native::wrapper() {
  if (!wrapper_.IsEmpty()) return wrapper_.Get(runtime_.isolate());
  auto object = runtime_.state<Wrappers>().make();
  object->SetAlignedPointerInInternalField(object_field, this, tag);
  wrapper_.Reset(runtime_.isolate(), object);
  if (pins_ == 0) make_weak();
  return object;
}

void Native::make_weak() {
  auto collected = [](const v8::WeakCallbackInfo<Native>& info) { delete info.GetParameter(); };
  wrapper_.SetWeak<Native>(this, collected, v8::WeakCallbackType::kParameter);
}

// A destructor may unpin or delete any other object, so none is held across one.
void Native::delete_all(Runtime& runtime) {
  List<Native> pinned;
  while (Native* native = runtime.natives().pop_front()) {
    if (native->wrapper_.IsEmpty()) continue;  // Some other object owns it.
    if (native->pins_ == 0) {
      delete native;
    } else {
      pinned.push_front(*native);
    }
  }
  while (Native* native = pinned.pop_front()) delete native;
}

Native* Native::unwrap(v8::Isolate* isolate, Value value) {
  if (!value->IsObject()) return nullptr;
  auto object = value.As<v8::Object>();
  if (object->InternalFieldCount() != field_count) return nullptr;
  return static_cast<Native*>(
      object->GetAlignedPointerFromInternalField(isolate, object_field, tag));
}

Native* Native::unwrap(v8::Isolate* isolate, Value value, const NativeType& wanted) {
  Native* native = unwrap(isolate, value);
  if (native == nullptr) return nullptr;
  for (const NativeType* type = &native->type_; type != nullptr; type = type->base) {
    if (type == &wanted) return native;
  }
  return nullptr;
}

}  // namespace gyre::js
