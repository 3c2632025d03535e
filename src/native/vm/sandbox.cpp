#include "native/vm/sandbox.hpp"

#include <v8-container.h>
#include <v8-context.h>
#include <v8-isolate.h>
#include <v8-primitive.h>

namespace gyre::code {
namespace {

using Name = v8::Local<v8::Name>;
using Value = v8::Local<v8::Value>;
template <class T>
using Info = v8::PropertyCallbackInfo<T>;

constexpr auto handled = v8::Intercepted::kYes;
constexpr auto passed_on = v8::Intercepted::kNo;

struct Access {
  template <class T>
  explicit Access(const Info<T>& info)
      : isolate(info.GetIsolate()),
        context(isolate->GetCurrentContext()),
        sandbox(info.Data().template As<v8::Object>()),
        global(info.HolderV2()) {}

  // V8 requires an interceptor that has thrown to say that it handled the access.
  [[nodiscard]] v8::Intercepted declined() const {
    return isolate->HasPendingException() ? handled : passed_on;
  }

  [[nodiscard]] bool has(v8::Local<v8::Object> object, Name name, int attributes) const {
    if (isolate->HasPendingException()) return false;
    const auto found = object->GetRealNamedPropertyAttributes(context, name).FromMaybe(v8::None);
    return (found & attributes) == attributes;
  }

  v8::Isolate* isolate;
  v8::Local<v8::Context> context;
  v8::Local<v8::Object> sandbox;
  v8::Local<v8::Object> global;
};

v8::Intercepted get(Name name, const Info<v8::Value>& info) {
  const Access access(info);
  Value value;
  if (!access.sandbox->GetRealNamedProperty(access.context, name).ToLocal(&value)) {
    return access.declined();
  }
  // So that `window === this` where the sandbox refers to itself.
  info.GetReturnValue().Set(value == access.sandbox ? Value(access.global) : value);
  return handled;
}

v8::Intercepted set(Name name, Value value, const Info<void>& info) {
  const Access access(info);
  // V8 refuses these by itself, in the way that the code's strictness calls for.
  if (access.has(access.sandbox, name, v8::ReadOnly)) return passed_on;
  if (access.has(access.global, name, v8::ReadOnly)) return passed_on;
  if (!access.isolate->HasPendingException()) {
    access.sandbox->Set(access.context, name, value).IsJust();
  }
  return handled;
}

v8::Intercepted query(Name name, const Info<v8::Integer>& info) {
  const Access access(info);
  auto attributes = v8::Nothing<v8::PropertyAttribute>();
  bool own = false;
  if (!access.sandbox->HasOwnProperty(access.context, name).To(&own)) return handled;
  if (own) {
    attributes = access.sandbox->GetPropertyAttributes(access.context, name);
  } else if (access.global->HasRealNamedProperty(access.context, name).FromMaybe(false)) {
    // Strict code's assignment to a declared variable reaches `set` only if it is found here.
    attributes = access.global->GetRealNamedPropertyAttributes(access.context, name);
  }
  if (attributes.IsNothing()) return access.declined();
  info.GetReturnValue().Set(static_cast<std::int32_t>(attributes.FromJust()));
  return handled;
}

v8::Intercepted describe(Name name, const Info<v8::Value>& info) {
  const Access access(info);
  Value descriptor;
  if (!access.sandbox->GetOwnPropertyDescriptor(access.context, name).ToLocal(&descriptor) ||
      descriptor->IsUndefined()) {
    return access.declined();
  }
  info.GetReturnValue().Set(descriptor);
  return handled;
}

v8::Intercepted define(Name name, const v8::PropertyDescriptor& wanted, const Info<void>& info) {
  const Access access(info);
  if (access.has(access.global, name, v8::ReadOnly | v8::DontDelete)) return passed_on;
  auto apply = [&](v8::PropertyDescriptor&& descriptor) {
    if (wanted.has_enumerable()) descriptor.set_enumerable(wanted.enumerable());
    if (wanted.has_configurable()) descriptor.set_configurable(wanted.configurable());
    const auto defined = access.sandbox->DefineProperty(access.context, name, descriptor);
    return defined.FromMaybe(false) ? handled : access.declined();
  };
  if (wanted.has_get() || wanted.has_set()) {
    return apply(
        {wanted.has_get() ? wanted.get() : Value(), wanted.has_set() ? wanted.set() : Value()});
  }
  const Value value = wanted.has_value() ? wanted.value() : Value();
  if (wanted.has_writable()) return apply({value, wanted.writable()});
  return apply(wanted.has_value() ? v8::PropertyDescriptor(value) : v8::PropertyDescriptor());
}

v8::Intercepted remove(Name name, const Info<v8::Boolean>& info) {
  const Access access(info);
  const bool declared = access.has(access.global, name, v8::DontDelete);
  if (!declared && access.sandbox->Delete(access.context, name).FromMaybe(false)) return passed_on;
  info.GetReturnValue().Set(false);
  return handled;
}

template <bool indices>
void enumerate(const Info<v8::Array>& info) {
  const Access access(info);
  v8::Local<v8::Array> keys;
  const auto filter = indices ? v8::IndexFilter::kIncludeIndices : v8::IndexFilter::kSkipIndices;
  if (!access.sandbox
           ->GetPropertyNames(access.context, v8::KeyCollectionMode::kOwnOnly, v8::ALL_PROPERTIES,
                              filter)
           .ToLocal(&keys)) {
    return;
  }
  v8::LocalVector<v8::Value> kept(access.isolate);
  for (std::uint32_t i = 0; i < keys->Length(); i++) {
    Value key;
    if (!keys->Get(access.context, i).ToLocal(&key)) return;
    if (indices ? key->IsUint32() : key->IsName()) kept.push_back(key);
  }
  info.GetReturnValue().Set(v8::Array::New(access.isolate, kept.data(), kept.size()));
}

// An index is treated as the name that spells it.
template <auto named, class... Rest>
v8::Intercepted by_index(std::uint32_t index, Rest... rest) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  v8::Local<v8::String> name;
  const auto number = v8::Integer::NewFromUnsigned(isolate, index);
  if (!number->ToString(isolate->GetCurrentContext()).ToLocal(&name)) return handled;
  return named(name, rest...);
}

}  // namespace

v8::Local<v8::ObjectTemplate> global_template(v8::Isolate* isolate, v8::Local<v8::Object> sandbox) {
  auto maker = v8::FunctionTemplate::New(isolate);
  maker->SetClassName(sandbox->GetConstructorName());
  auto shape = maker->InstanceTemplate();
  shape->SetHandler(v8::NamedPropertyHandlerConfiguration(get, set, query, remove, enumerate<false>,
                                                          define, describe, sandbox));
  shape->SetHandler(v8::IndexedPropertyHandlerConfiguration(
      by_index<get>, by_index<set>, by_index<query>, by_index<remove>, enumerate<true>,
      by_index<define>, by_index<describe>, sandbox));
  return shape;
}

}  // namespace gyre::code
