// JavaScript values that native code keeps beyond one call: functions and memory.
#pragma once

#include "engine/convert.hpp"

namespace gyre::js {

// A function of the library's that native code calls with these arguments. It is held strongly, so
// one that a Native keeps must not close over that object's owner.
template <class... Args>
class Function {
 public:
  Function() = default;
  Function(v8::Isolate* isolate, v8::Local<v8::Function> function) : function_(isolate, function) {}

  explicit operator bool() const { return !function_.IsEmpty(); }
  [[nodiscard]] v8::Local<v8::Function> get(Runtime& runtime) const {
    return function_.Get(runtime.isolate());
  }

  // From a loop callback: runs it through the dispatch point, with the object's owner as `this`.
  void dispatch(Native& source, Args... args) const {
    const v8::HandleScope scope(source.runtime().isolate());
    dispatch(source.runtime(), source.owner(), std::move(args)...);
  }

  // The same on any Resource. The caller holds a HandleScope.
  void dispatch(Runtime& runtime, Value resource, Args... args) const {
    static_assert(sizeof...(Args) <= Runtime::max_dispatch_arguments);
    const std::array<Value, sizeof...(Args)> values{to_js(runtime, std::move(args))...};
    runtime.dispatch(resource, get(runtime), values);
  }

  // From native code that JavaScript called: a plain call, whose exception travels on.
  Value call(Runtime& runtime, Value receiver, Args... args) const {
    std::array<Value, sizeof...(Args)> values{to_js(runtime, std::move(args))...};
    if (std::ranges::any_of(values, [](Value value) { return value.IsEmpty(); })) return {};
    return get(runtime)
        ->Call(runtime.isolate(), runtime.context(), receiver, sizeof...(Args), values.data())
        .FromMaybe(Value());
  }

 private:
  v8::Global<v8::Function> function_;
};

template <class... Args>
struct Converter<Function<Args...>> {
  static std::string describe(Typings& typings) {
    return "(this: never, " + typings.parameters({js::describe<Args>...}).substr(1) + " => unknown";
  }
  static bool from(Runtime& runtime, Value value, Function<Args...>& out) {
    if (!value->IsFunction()) return false;
    out = {runtime.isolate(), value.As<v8::Function>()};
    return true;
  }
};

// Keeps a buffer's memory valid, on any thread, whether JavaScript drops or detaches it.
// Shrinking a resizable buffer would unmap it all the same, so one that is only read is copied, and
// one to be written is refused.
bool hold_memory(Value value, bool writable, std::span<std::byte>& memory,
                 std::shared_ptr<void>& keeper);

// The elements of a typed array, or with `std::byte` of any view or buffer, kept valid.
template <class T>
class Held {
 public:
  [[nodiscard]] std::span<T> span() const { return elements_; }
  T& operator[](std::size_t index) const { return elements_[index]; }

 private:
  friend struct Converter<Held>;
  std::span<T> elements_;
  std::shared_ptr<void> keeper_;
};

template <class T>
struct Converter<Held<T>> : Converter<std::span<T>> {
  static bool from(Runtime& runtime, Value value, Held<T>& out) {
    std::span<std::byte> memory;
    if (!from_js(runtime, value, out.elements_)) return false;
    if (!hold_memory(value, !std::is_const_v<T>, memory, out.keeper_)) return false;
    out.elements_ = {reinterpret_cast<T*>(memory.data()), out.elements_.size()};
    return true;
  }
};

}  // namespace gyre::js
