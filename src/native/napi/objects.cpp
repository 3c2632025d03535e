// Node-API: objects, their properties, functions and classes.
#include <v8-template.h>

#include <climits>

#include <algorithm>

#include "native/napi/env.hpp"

namespace gyre::napi {
namespace {

using CallInfo = v8::FunctionCallbackInfo<v8::Value>;

// A primitive is boxed, as it is when JavaScript uses its properties.
template <class Body>
napi_status on_object(napi_env env, napi_value value, bool valid, Body body) {
  return scripted(env, valid && given(value), [&] {
    Object object;
    if (!to_local(value)->ToObject(env->context()).ToLocal(&object)) return napi_object_expected;
    return body(object);
  });
}

template <class Body>
napi_status on_named(napi_env env, napi_value value, const char* name, bool valid, Body body) {
  return on_object(env, value, valid && given(name), [&](Object object) {
    v8::Local<v8::String> key;
    return make_text(*env, name).ToLocal(&key) ? body(object, key) : napi_generic_failure;
  });
}

// What a function of an add-on's holds.
struct Callee {
  Env& env;
  napi_callback callback;
  void* data;
};

// A napi_callback_info.
struct Invocation {
  const CallInfo& info;
  void* data;
};

void invoke(const CallInfo& info) {
  const auto& callee = *static_cast<Callee*>(info.Data().As<v8::External>()->Value(pointer_tag));
  Env& env = callee.env;
  Invocation invocation{info, callee.data};
  env.record(napi_ok);
  napi_value result = callee.callback(&env, reinterpret_cast<napi_callback_info>(&invocation));
  if (!env.rethrow() && result != nullptr) info.GetReturnValue().Set(to_local(result));
}

Value make_callee(Env& env, napi_callback callback, void* data) {
  auto* callee = new Callee{env, callback, data};
  const Value external = v8::External::New(env.isolate, callee, pointer_tag);
  const auto release = [](napi_env, void* own, void*) { delete static_cast<Callee*>(own); };
  napi_add_finalizer(&env, to_napi(external), callee, release, nullptr, nullptr);
  return external;
}

// With a signature, V8 refuses to call it on anything but an instance of that class.
v8::MaybeLocal<v8::Function> make_function(Env& env, napi_callback callback, void* data,
                                           v8::Local<v8::Signature> signature = {}) {
  const Value callee = make_callee(env, callback, data);
  if (signature.IsEmpty()) return v8::Function::New(env.context(), invoke, callee);
  return v8::FunctionTemplate::New(env.isolate, invoke, callee, signature)
      ->GetFunction(env.context());
}

napi_status define_property(Env& env, Object object, const napi_property_descriptor& property,
                            v8::Local<v8::Signature> signature = {}) {
  const Value key = given(property.utf8name) ? make_text(env, property.utf8name).FromMaybe(Value())
                                             : to_local(property.name);
  if (key.IsEmpty() || !key->IsName()) return napi_name_expected;
  const auto function_of = [&](napi_callback callback, v8::Local<v8::Signature> of = {}) {
    return given(callback) ? make_function(env, callback, property.data, of).FromMaybe(Value())
                           : Value();
  };
  const auto define_as = [&](v8::PropertyDescriptor&& descriptor) {
    descriptor.set_enumerable((property.attributes & napi_enumerable) != 0);
    descriptor.set_configurable((property.attributes & napi_configurable) != 0);
    const bool done =
        object->DefineProperty(env.context(), key.As<v8::Name>(), descriptor).FromMaybe(false);
    return done ? napi_ok : napi_invalid_arg;
  };
  if (given(property.getter) || given(property.setter)) {
    return define_as({function_of(property.getter), function_of(property.setter)});
  }
  Value value =
      given(property.method) ? function_of(property.method, signature) : to_local(property.value);
  if (value.IsEmpty()) value = v8::Undefined(env.isolate);
  if (given(property.method) && !signature.IsEmpty() && value->IsFunction() && key->IsString()) {
    value.As<v8::Function>()->SetName(key.As<v8::String>());
  }
  return define_as({value, (property.attributes & napi_writable) != 0});
}

napi_status restrict_object(napi_env env, napi_value value, v8::IntegrityLevel level) {
  return on_object(env, value, true, [&](Object object) {
    return give(object->SetIntegrityLevel(env->context(), level));
  });
}

Value tag_as_value(Env& env, const napi_type_tag& tag) {
  const std::array words{tag.lower, tag.upper};
  return v8::BigInt::NewFromWords(env.context(), 0, words.size(), words.data()).FromMaybe(Value());
}

Value tag_of(Env& env, Object object) {
  const Value none = v8::Undefined(env.isolate);
  return object->GetPrivate(env.context(), env.addons.tag_key.Get(env.isolate)).FromMaybe(none);
}

bool is_callable(napi_value function, std::size_t count, const napi_value* arguments) {
  return given(function) && to_local(function)->IsFunction() && count <= INT_MAX &&
         (count == 0 || given(arguments));
}

}  // namespace

extern "C" {

napi_status napi_create_object(napi_env env, napi_value* result) {
  return plain(env, given(result), [&] { return give(v8::Object::New(env->isolate), result); });
}

napi_status node_api_create_object_with_properties(napi_env env, napi_value prototype,
                                                   const napi_value* names,
                                                   const napi_value* values, std::size_t count,
                                                   napi_value* result) {
  return plain(env, given(result) && (count == 0 || given(names, values)), [&] {
    const Value parent = given(prototype) ? to_local(prototype) : Value(v8::Null(env->isolate));
    if (!parent->IsNull() && !parent->IsObject()) return napi_object_expected;
    const std::span keys(to_locals(names), count);
    if (!std::ranges::all_of(keys, [](Value key) { return key->IsName(); }))
      return napi_name_expected;
    auto* as_names = reinterpret_cast<v8::Local<v8::Name>*>(keys.data());
    return give(v8::Object::New(env->isolate, parent, as_names, to_locals(values), count), result);
  });
}

napi_status napi_create_array(napi_env env, napi_value* result) {
  return napi_create_array_with_length(env, 0, result);
}

napi_status napi_create_array_with_length(napi_env env, std::size_t length, napi_value* result) {
  return plain(env, given(result) && length <= UINT32_MAX, [&] {
    // V8 would allocate every element at once, and ends the process if it cannot.
    constexpr std::size_t largest_dense = std::size_t{1} << 25U;
    const bool dense = length <= largest_dense;
    const auto array = v8::Array::New(env->isolate, dense ? static_cast<int>(length) : 0);
    if (!dense) {
      const Value count = v8::Integer::NewFromUnsigned(env->isolate, length);
      std::ignore = array->Set(env->context(), js::intern(env->isolate, "length"), count);
    }
    return give(array, result);
  });
}

napi_status napi_is_array(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsArray);
}

napi_status napi_get_array_length(napi_env env, napi_value value, std::uint32_t* result) {
  return scripted(env, given(value, result), [&] {
    if (!to_local(value)->IsArray()) return napi_array_expected;
    *result = to_local(value).As<v8::Array>()->Length();
    return napi_ok;
  });
}

napi_status napi_get_prototype(napi_env env, napi_value value, napi_value* result) {
  return on_object(env, value, given(result),
                   [&](Object object) { return give(object->GetPrototypeV2(), result); });
}

napi_status node_api_set_prototype(napi_env env, napi_value value, napi_value prototype) {
  return on_object(env, value, given(prototype), [&](Object object) {
    return give(object->SetPrototypeV2(env->context(), to_local(prototype)));
  });
}

napi_status napi_get_property_names(napi_env env, napi_value object, napi_value* result) {
  const auto filter = static_cast<napi_key_filter>(napi_key_enumerable | napi_key_skip_symbols);
  return napi_get_all_property_names(env, object, napi_key_include_prototypes, filter,
                                     napi_key_numbers_to_strings, result);
}

napi_status napi_get_all_property_names(napi_env env, napi_value value,
                                        napi_key_collection_mode mode, napi_key_filter filter,
                                        napi_key_conversion conversion, napi_value* result) {
  static_assert(
      +napi_key_writable == +v8::ONLY_WRITABLE && +napi_key_enumerable == +v8::ONLY_ENUMERABLE &&
      +napi_key_configurable == +v8::ONLY_CONFIGURABLE &&
      +napi_key_skip_strings == +v8::SKIP_STRINGS && +napi_key_skip_symbols == +v8::SKIP_SYMBOLS);
  constexpr int known_filters = 2 * napi_key_skip_symbols - 1;
  return on_object(env, value, given(result), [&](Object object) {
    using v8::KeyCollectionMode, v8::KeyConversionMode;
    const auto keys = object->GetPropertyNames(
        env->context(),
        mode == napi_key_own_only ? KeyCollectionMode::kOwnOnly
                                  : KeyCollectionMode::kIncludePrototypes,
        static_cast<v8::PropertyFilter>(filter & known_filters), v8::IndexFilter::kIncludeIndices,
        conversion == napi_key_keep_numbers ? KeyConversionMode::kKeepNumbers
                                            : KeyConversionMode::kConvertToString);
    return give(keys, result);
  });
}

napi_status napi_set_property(napi_env env, napi_value target, napi_value key, napi_value value) {
  return on_object(env, target, given(key, value), [&](Object object) {
    return give(object->Set(env->context(), to_local(key), to_local(value)));
  });
}

napi_status napi_get_property(napi_env env, napi_value target, napi_value key, napi_value* result) {
  return on_object(env, target, given(key, result), [&](Object object) {
    return give(object->Get(env->context(), to_local(key)), result);
  });
}

napi_status napi_has_property(napi_env env, napi_value target, napi_value key, bool* result) {
  return on_object(env, target, given(key, result), [&](Object object) {
    return give(object->Has(env->context(), to_local(key)), result);
  });
}

napi_status napi_delete_property(napi_env env, napi_value target, napi_value key, bool* result) {
  return on_object(env, target, given(key), [&](Object object) {
    return give(object->Delete(env->context(), to_local(key)), result);
  });
}

napi_status napi_has_own_property(napi_env env, napi_value target, napi_value key, bool* result) {
  return on_object(env, target, given(key, result), [&](Object object) {
    if (!to_local(key)->IsName()) return napi_name_expected;
    return give(object->HasOwnProperty(env->context(), to_local(key).As<v8::Name>()), result);
  });
}

napi_status napi_set_named_property(napi_env env, napi_value target, const char* name,
                                    napi_value value) {
  return on_named(env, target, name, given(value), [&](Object object, Value key) {
    return give(object->Set(env->context(), key, to_local(value)));
  });
}

napi_status napi_get_named_property(napi_env env, napi_value target, const char* name,
                                    napi_value* result) {
  return on_named(env, target, name, given(result), [&](Object object, Value key) {
    return give(object->Get(env->context(), key), result);
  });
}

napi_status napi_has_named_property(napi_env env, napi_value target, const char* name,
                                    bool* result) {
  return on_named(env, target, name, given(result), [&](Object object, Value key) {
    return give(object->Has(env->context(), key), result);
  });
}

napi_status napi_set_element(napi_env env, napi_value target, std::uint32_t index,
                             napi_value value) {
  return on_object(env, target, given(value), [&](Object object) {
    return give(object->Set(env->context(), index, to_local(value)));
  });
}

napi_status napi_get_element(napi_env env, napi_value target, std::uint32_t index,
                             napi_value* result) {
  return on_object(env, target, given(result),
                   [&](Object object) { return give(object->Get(env->context(), index), result); });
}

napi_status napi_has_element(napi_env env, napi_value target, std::uint32_t index, bool* result) {
  return on_object(env, target, given(result),
                   [&](Object object) { return give(object->Has(env->context(), index), result); });
}

napi_status napi_delete_element(napi_env env, napi_value target, std::uint32_t index,
                                bool* result) {
  return on_object(env, target, true, [&](Object object) {
    return give(object->Delete(env->context(), index), result);
  });
}

napi_status napi_define_properties(napi_env env, napi_value target, std::size_t count,
                                   const napi_property_descriptor* properties) {
  return on_object(env, target, count == 0 || given(properties), [&](Object object) {
    for (const auto& property : std::span(properties, count)) {
      if (const auto status = define_property(*env, object, property); status != napi_ok)
        return status;
    }
    return napi_ok;
  });
}

napi_status napi_object_freeze(napi_env env, napi_value object) {
  return restrict_object(env, object, v8::IntegrityLevel::kFrozen);
}

napi_status napi_object_seal(napi_env env, napi_value object) {
  return restrict_object(env, object, v8::IntegrityLevel::kSealed);
}

napi_status napi_type_tag_object(napi_env env, napi_value value, const napi_type_tag* tag) {
  return on_object(env, value, given(tag), [&](Object object) {
    if (!tag_of(*env, object)->IsUndefined()) return napi_invalid_arg;
    const Value mark = tag_as_value(*env, *tag);
    if (mark.IsEmpty()) return napi_pending_exception;
    return give(object->SetPrivate(env->context(), env->addons.tag_key.Get(env->isolate), mark));
  });
}

napi_status napi_check_object_type_tag(napi_env env, napi_value value, const napi_type_tag* tag,
                                       bool* result) {
  return on_object(env, value, given(tag, result), [&](Object object) {
    const Value mark = tag_as_value(*env, *tag);
    if (mark.IsEmpty()) return napi_pending_exception;
    *result = tag_of(*env, object)->StrictEquals(mark);
    return napi_ok;
  });
}

napi_status napi_create_function(napi_env env, const char* name, std::size_t length,
                                 napi_callback callback, void* data, napi_value* result) {
  return scripted(env, given(callback, result), [&] {
    v8::Local<v8::Function> function;
    v8::Local<v8::String> text;
    if (given(name) && !make_text(*env, name, length).ToLocal(&text)) return napi_invalid_arg;
    if (!make_function(*env, callback, data).ToLocal(&function)) return napi_pending_exception;
    if (given(name)) function->SetName(text);
    return give(function, result);
  });
}

napi_status napi_define_class(napi_env env, const char* name, std::size_t length,
                              napi_callback constructor, void* data, std::size_t count,
                              const napi_property_descriptor* properties, napi_value* result) {
  return scripted(env, given(name, constructor, result) && (count == 0 || given(properties)), [&] {
    v8::Local<v8::String> text;
    if (!make_text(*env, name, length).ToLocal(&text)) return napi_invalid_arg;
    const auto shape =
        v8::FunctionTemplate::New(env->isolate, invoke, make_callee(*env, constructor, data));
    shape->SetClassName(text);
    v8::Local<v8::Function> function;
    Value prototype;
    if (!shape->GetFunction(env->context()).ToLocal(&function) ||
        !function->Get(env->context(), js::intern(env->isolate, "prototype")).ToLocal(&prototype)) {
      return napi_pending_exception;
    }
    const auto signature = v8::Signature::New(env->isolate, shape);
    for (const auto& property : std::span(properties, count)) {
      const auto status =
          (property.attributes & napi_static) != 0
              ? define_property(*env, function, property)
              : define_property(*env, prototype.As<v8::Object>(), property, signature);
      if (status != napi_ok) return status;
    }
    return give(function, result);
  });
}

napi_status napi_get_cb_info(napi_env env, napi_callback_info handle, std::size_t* count,
                             napi_value* arguments, napi_value* receiver, void** data) {
  return plain(env, given(handle) && (given(count) || !given(arguments)), [&] {
    const auto& [info, own_data] = *reinterpret_cast<Invocation*>(handle);
    // Past the last argument, V8 gives undefined.
    for (std::size_t i = 0; given(arguments) && i < *count; i++)
      arguments[i] = to_napi(info[static_cast<int>(i)]);
    if (given(count)) *count = info.Length();
    if (given(receiver)) *receiver = to_napi(info.This());
    if (given(data)) *data = own_data;
  });
}

napi_status napi_get_new_target(napi_env env, napi_callback_info handle, napi_value* result) {
  return plain(env, given(handle, result), [&] {
    const CallInfo& info = reinterpret_cast<Invocation*>(handle)->info;
    *result = info.IsConstructCall() ? to_napi(info.NewTarget()) : nullptr;
  });
}

napi_status napi_call_function(napi_env env, napi_value receiver, napi_value function,
                               std::size_t count, const napi_value* arguments, napi_value* result) {
  return scripted(env, given(receiver) && is_callable(function, count, arguments), [&] {
    const auto callee = to_local(function).As<v8::Function>();
    return give(callee->Call(env->isolate, env->context(), to_local(receiver),
                             static_cast<int>(count), to_locals(arguments)),
                result);
  });
}

napi_status napi_new_instance(napi_env env, napi_value constructor, std::size_t count,
                              const napi_value* arguments, napi_value* result) {
  return scripted(env, given(result) && is_callable(constructor, count, arguments), [&] {
    const auto callee = to_local(constructor).As<v8::Function>();
    return give(callee->NewInstance(env->context(), static_cast<int>(count), to_locals(arguments)),
                result);
  });
}

napi_status napi_instanceof(napi_env env, napi_value value, napi_value constructor, bool* result) {
  return on_object(env, constructor, given(value, result), [&](Object callee) {
    if (callee->IsFunction())
      return give(to_local(value)->InstanceOf(env->context(), callee), result);
    napi_throw_type_error(env, "ERR_NAPI_CONS_FUNCTION", "Constructor must be a function");
    return napi_function_expected;
  });
}

}  // extern "C"
}  // namespace gyre::napi
