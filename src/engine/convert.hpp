// How C++ types cross into and out of JavaScript. A Converter<T> has any of:
//
//   static bool from(Runtime&, Value, T& out);  // False if the value is not a T. Never coerces.
//   static Value to(Runtime&, T);
//   static std::string describe(Typings&);      // Its TypeScript type.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/native.hpp"

namespace gyre::js {

template <class T>
struct Converter;

template <class T>
Value to_js(Runtime& runtime, T&& value) {
  return Converter<std::decay_t<T>>::to(runtime, std::forward<T>(value));
}

template <class T>
bool from_js(Runtime& runtime, Value value, T& out) {
  return Converter<T>::from(runtime, value, out);
}

template <class T>
inline constexpr Describe describe = &Converter<std::remove_cvref_t<T>>::describe;

template <std::size_t size>
struct Literal {
  consteval Literal(const char (&from)[size]) { std::copy_n(from, size, text); }
  char text[size]{};
};

// The base of a Converter whose TypeScript type is fixed.
template <Literal spelling>
struct Spelled {
  static std::string describe(Typings&) { return spelling.text; }
};

template <>
struct Converter<void> : Spelled<"void"> {};

template <>
struct Converter<bool> : Spelled<"boolean"> {
  static bool from(Runtime&, Value value, bool& out) {
    out = value->IsTrue();
    return out || value->IsFalse();
  }
  static Value to(Runtime& runtime, bool value) {
    return v8::Boolean::New(runtime.isolate(), value);
  }
};

template <>
struct Converter<double> : Spelled<"number"> {
  static bool from(Runtime&, Value value, double& out) {
    if (!value->IsNumber()) return false;
    out = value.As<v8::Number>()->Value();
    return true;
  }
  static Value to(Runtime& runtime, double value) {
    return v8::Number::New(runtime.isolate(), value);
  }
};

// An integer is a number that fits it exactly. BigInt<T> carries all 64 bits.
template <std::integral T>
struct Converter<T> : Spelled<"number"> {
  static bool from(Runtime& runtime, Value value, T& out) {
    // V8's headers can read a small integer in place, which saves two calls into its library.
    using Layout = v8::internal::Internals;
    if (const auto word = v8::internal::ValueHelper::ValueAsAddress(*value);
        !Layout::HasHeapObjectTag(word)) [[likely]] {
      out = static_cast<T>(Layout::SmiValue(word));
      return std::in_range<T>(Layout::SmiValue(word));
    }
    constexpr auto lowest = static_cast<double>(std::numeric_limits<T>::min());
    constexpr auto limit = static_cast<double>(std::numeric_limits<T>::max()) + 1;
    double number = 0;
    if (!from_js(runtime, value, number) || !(lowest <= number && number < limit)) return false;
    out = static_cast<T>(number);
    return static_cast<double>(out) == number;
  }
  static Value to(Runtime& runtime, T value) {
    if (!std::in_range<std::int32_t>(value)) return to_js(runtime, static_cast<double>(value));
    return v8::Integer::New(runtime.isolate(), static_cast<std::int32_t>(value));
  }
};

template <class T>
  requires std::is_enum_v<T>
struct Converter<T> : Spelled<"number"> {
  static bool from(Runtime& runtime, Value value, T& out) {
    std::underlying_type_t<T> number{};
    if (!from_js(runtime, value, number)) return false;
    out = static_cast<T>(number);
    return true;
  }
  static Value to(Runtime& runtime, T value) { return to_js(runtime, std::to_underlying(value)); }
};

template <class T = std::int64_t>
struct BigInt {
  T value = 0;
};

template <class T>
struct Converter<BigInt<T>> : Spelled<"bigint"> {
  static bool from(Runtime&, Value value, BigInt<T>& out) {
    bool exact = false;
    if (!value->IsBigInt()) return false;
    if constexpr (std::is_signed_v<T>) {
      out.value = value.As<v8::BigInt>()->Int64Value(&exact);
    } else {
      out.value = value.As<v8::BigInt>()->Uint64Value(&exact);
    }
    return exact;
  }
  static Value to(Runtime& runtime, BigInt<T> number) {
    if constexpr (std::is_signed_v<T>) {
      return v8::BigInt::New(runtime.isolate(), number.value);
    } else {
      return v8::BigInt::NewFromUnsigned(runtime.isolate(), number.value);
    }
  }
};

template <>
struct Converter<std::string> : Spelled<"string"> {
  static bool from(Runtime& runtime, Value value, std::string& out) {
    if (!value->IsString()) return false;
    out = to_utf8(runtime.isolate(), value.As<v8::String>());
    return true;
  }
  static Value to(Runtime& runtime, std::string_view text) {
    return make_string(runtime.isolate(), text);
  }
};

template <>
struct Converter<std::string_view> : Converter<std::string> {};

template <>
struct Converter<const char*> : Converter<std::string> {};

template <>
struct Converter<std::u16string> : Spelled<"string"> {
  static bool from(Runtime& runtime, Value value, std::u16string& out) {
    if (!value->IsString()) return false;
    auto string = value.As<v8::String>();
    out.resize(string->Length());
    string->WriteV2(runtime.isolate(), 0, string->Length(),
                    reinterpret_cast<std::uint16_t*>(out.data()));
    return true;
  }
  static Value to(Runtime& runtime, std::u16string_view text) {
    return make_string(runtime.isolate(), text);
  }
};

template <>
struct Converter<Latin1> : Spelled<"string"> {
  static Value to(Runtime& runtime, Latin1 text) { return make_string(runtime.isolate(), text); }
};

template <>
struct Converter<Bytes> : Spelled<"ArrayBuffer"> {
  static Value to(Runtime& runtime, Bytes bytes) { return bytes.release(runtime.isolate()); }
};

// Returned in registers: a span stored in halves and then copied whole stalls the processor.
struct Memory {
  static constexpr std::size_t none = std::dynamic_extent;
  void* data;
  std::size_t size;
};
Memory find_memory(Value value);

// The memory of a view, or of a buffer, for the length of one call. Empty if it is detached.
inline bool memory_of(Value value, std::span<std::byte>& out) {
  const auto [data, size] = find_memory(value);
  if (size == Memory::none) return false;
  out = {static_cast<std::byte*>(data), size};
  return true;
}

template <class T>
  requires std::same_as<std::remove_const_t<T>, std::byte>
struct Converter<std::span<T>> : Spelled<"ArrayBufferView | ArrayBufferLike"> {
  static bool from(Runtime&, Value value, std::span<T>& out) {
    std::span<std::byte> memory;
    if (!memory_of(value, memory)) return false;
    out = memory;
    return true;
  }
};

template <class T, Literal spelling, bool (v8::Value::*is)() const>
struct TypedArrayConverter : Spelled<spelling> {
  static bool from(Runtime&, Value value, std::span<T>& out) {
    std::span<std::byte> memory;
    if (!((*value)->*is)() || !memory_of(value, memory)) return false;
    out = {reinterpret_cast<T*>(memory.data()), memory.size() / sizeof(T)};
    return true;
  }
};

template <>
struct Converter<std::span<double>>
    : TypedArrayConverter<double, "Float64Array", &v8::Value::IsFloat64Array> {};
template <>
struct Converter<std::span<std::int32_t>>
    : TypedArrayConverter<std::int32_t, "Int32Array", &v8::Value::IsInt32Array> {};
template <>
struct Converter<std::span<std::uint32_t>>
    : TypedArrayConverter<std::uint32_t, "Uint32Array", &v8::Value::IsUint32Array> {};
template <>
struct Converter<std::span<std::int64_t>>
    : TypedArrayConverter<std::int64_t, "BigInt64Array", &v8::Value::IsBigInt64Array> {};

template <class T>
  requires std::same_as<T, Error> || std::same_as<T, FileError>
struct Converter<T> : Spelled<"Error & { errno: number; code: string; syscall: string }"> {
  static Value to(Runtime& runtime, const T& error) { return make_error(runtime.isolate(), error); }
};

template <>
struct Converter<Failure> : Spelled<"Error"> {
  static Value to(Runtime& runtime, const Failure& failure) {
    return make_error(runtime.isolate(), failure);
  }
};

// Returning the unexpected side throws it. It may be any type that has a Converter.
template <class T, class E>
struct Converter<std::expected<T, E>> {
  static std::string describe(Typings& typings) { return js::describe<T>(typings); }
  static Value to(Runtime& runtime, std::expected<T, E> result) {
    if (!result) {
      Value error = to_js(runtime, std::move(result.error()));
      if (!error.IsEmpty()) runtime.isolate()->ThrowException(error);
      return {};
    }
    if constexpr (std::is_void_v<T>) {
      return v8::Undefined(runtime.isolate());
    } else {
      return to_js(runtime, std::move(*result));
    }
  }
};

template <class T>
struct Converter<std::optional<T>> {
  static std::string describe(Typings& typings) {
    return typings.compose("(%) | undefined", {js::describe<T>});
  }
  static bool from(Runtime& runtime, Value value, std::optional<T>& out) {
    return value->IsNullOrUndefined() || from_js(runtime, value, out.emplace());
  }
  static Value to(Runtime& runtime, std::optional<T> value) {
    return value ? to_js(runtime, std::move(*value)) : Value(v8::Undefined(runtime.isolate()));
  }
};

// Empty if any element is, since converting that one threw.
Value make_array(v8::Isolate* isolate, std::span<Value> elements);
Value element_of(Runtime& runtime, Value array, std::uint32_t index);

template <class T>
struct Converter<std::vector<T>> {
  static std::string describe(Typings& typings) {
    return typings.compose("(%)[]", {js::describe<T>});
  }
  static bool from(Runtime& runtime, Value value, std::vector<T>& out) {
    if (!value->IsArray()) return false;
    for (std::uint32_t i = 0, length = value.As<v8::Array>()->Length(); i < length; i++) {
      Value element = element_of(runtime, value, i);
      if (element.IsEmpty() || !from_js(runtime, element, out.emplace_back())) return false;
    }
    return true;
  }
  static Value to(Runtime& runtime, std::vector<T> items) {
    std::vector<Value> elements;
    elements.reserve(items.size());
    for (T& item : items) elements.push_back(to_js(runtime, std::move(item)));
    return make_array(runtime.isolate(), elements);
  }
};

template <class A, class B>
struct Converter<std::pair<A, B>> {
  static std::string describe(Typings& typings) {
    return typings.compose("[%, %]", {js::describe<A>, js::describe<B>});
  }
  static bool from(Runtime& runtime, Value value, std::pair<A, B>& out) {
    if (!value->IsArray()) return false;
    Value first = element_of(runtime, value, 0);
    if (first.IsEmpty() || !from_js(runtime, first, out.first)) return false;
    Value second = element_of(runtime, value, 1);
    return !second.IsEmpty() && from_js(runtime, second, out.second);
  }
  static Value to(Runtime& runtime, std::pair<A, B> pair) {
    Value elements[] = {to_js(runtime, std::move(pair.first)),
                        to_js(runtime, std::move(pair.second))};
    return make_array(runtime.isolate(), elements);
  }
};

// A struct crosses as a plain object once it lists its fields:
//   static constexpr auto fields() { return std::tuple{js::Field{"port", &Address::port}}; }
template <class Owner, class T>
struct Field {
  using Type = T;
  const char* name;
  T Owner::* member;
};

Value property_of(Runtime& runtime, Value object, std::string_view name);

template <class T>
  requires requires { T::fields(); }
struct Converter<T> {
  static std::string describe(Typings& typings) {
    std::string text = "{ ";
    every([&]<class F>(F field) {
      const std::string type = js::describe<typename F::Type>(typings);
      text.append(field.name).append(type.ends_with("| undefined") ? "?: " : ": ");
      text.append(type).append("; ");
      return true;
    });
    return text + "}";
  }
  static bool from(Runtime& runtime, Value value, T& out) {
    return value->IsObject() && every([&](auto field) {
             Value property = property_of(runtime, value, field.name);
             return !property.IsEmpty() && from_js(runtime, property, out.*field.member);
           });
  }
  static Value to(Runtime& runtime, T record) {
    auto object = v8::Object::New(runtime.isolate());
    const bool whole = every([&](auto field) {
      Value property = to_js(runtime, std::move(record.*field.member));
      if (!property.IsEmpty()) define(runtime.isolate(), object, field.name, property);
      return !property.IsEmpty();
    });
    return whole ? Value(object) : Value();
  }

 private:
  static bool every(auto visit) {
    return std::apply([&](auto... field) { return (visit(field) && ...); }, T::fields());
  }
};

template <std::derived_from<Native> T>
struct Converter<T> {
  static std::string describe(Typings& typings) { return T::type.describe(typings); }
};

// Null stands for undefined.
template <std::derived_from<Native> T>
struct Converter<T*> {
  static std::string describe(Typings& typings) {
    return typings.compose("% | undefined", {js::describe<T>});
  }
  static bool from(Runtime& runtime, Value value, T*& out) {
    out = static_cast<T*>(Native::unwrap(runtime.isolate(), value, T::type));
    return out != nullptr || value->IsNullOrUndefined();
  }
  static Value to(Runtime& runtime, T* native) {
    return native != nullptr ? Value(native->wrapper()) : Value(v8::Undefined(runtime.isolate()));
  }
};

template <std::derived_from<Native> T>
struct Converter<std::unique_ptr<T>> : Converter<T> {
  static Value to(Runtime&, std::unique_ptr<T> native) { return native.release()->wrapper(); }
};

template <class T, Literal spelling, bool (v8::Value::*is)() const>
struct LocalConverter : Spelled<spelling> {
  static bool from(Runtime&, Value value, v8::Local<T>& out) {
    if (!((*value)->*is)()) return false;
    out = value.As<T>();
    return true;
  }
  static Value to(Runtime&, v8::Local<T> value) { return value; }
};

template <>
struct Converter<Value> : Spelled<"unknown"> {
  static bool from(Runtime&, Value value, Value& out) {
    out = value;
    return true;
  }
  static Value to(Runtime&, Value value) { return value; }
};

template <>
struct Converter<v8::Local<v8::String>>
    : LocalConverter<v8::String, "string", &v8::Value::IsString> {};
template <>
struct Converter<v8::Local<v8::Object>>
    : LocalConverter<v8::Object, "object", &v8::Value::IsObject> {};
template <>
struct Converter<v8::Local<v8::Array>>
    : LocalConverter<v8::Array, "unknown[]", &v8::Value::IsArray> {};
template <>
struct Converter<v8::Local<v8::Function>>
    : LocalConverter<v8::Function, "(...args: never[]) => unknown", &v8::Value::IsFunction> {};
template <>
struct Converter<v8::Local<v8::Promise>>
    : LocalConverter<v8::Promise, "Promise<unknown>", &v8::Value::IsPromise> {};
template <>
struct Converter<v8::Local<v8::ArrayBuffer>>
    : LocalConverter<v8::ArrayBuffer, "ArrayBuffer", &v8::Value::IsArrayBuffer> {};
template <>
struct Converter<v8::Local<v8::ArrayBufferView>>
    : LocalConverter<v8::ArrayBufferView, "ArrayBufferView", &v8::Value::IsArrayBufferView> {};

template <class T>
struct Converter<v8::MaybeLocal<T>> : Converter<v8::Local<T>> {
  static Value to(Runtime&, v8::MaybeLocal<T> value) { return value.FromMaybe(v8::Local<T>()); }
};

// Any value, under a TypeScript type that the C++ code vouches for: Typed<"string[]">.
template <Literal spelling>
struct Typed {
  Value value;
};

template <Literal spelling>
struct Converter<Typed<spelling>> : Spelled<spelling> {
  static bool from(Runtime&, Value value, Typed<spelling>& out) {
    out.value = value;
    return true;
  }
  static Value to(Runtime&, Typed<spelling> typed) { return typed.value; }
};

}  // namespace gyre::js
