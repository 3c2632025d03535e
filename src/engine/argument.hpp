// Turns the arguments of a JavaScript call into the parameters of a C++ function.
#pragma once

#include <functional>

#include "engine/held.hpp"

namespace gyre::js {

// Storage for one parameter. `kept` ones outlive the call, and are read on a pool thread.
template <class Parameter, bool kept>
struct Argument {
  using Stored = std::remove_cvref_t<Parameter>;
  static constexpr Describe type = describe<Stored>;
  bool load(Runtime& runtime, Value value) { return from_js(runtime, value, stored); }
  Parameter&& get() { return static_cast<Parameter&&>(stored); }
  Stored stored{};
};

// The runtime and a module's State are supplied, and use up no JavaScript argument.
template <>
struct Argument<Runtime&, false> {
  static constexpr Describe type = nullptr;
  static Runtime& get() { return Runtime::current(); }
};

template <std::derived_from<State> T, bool kept>
struct Argument<T&, kept> {
  static constexpr Describe type = nullptr;
  T& get() { return state; }
  T& state = Runtime::current().state<T>();
};

template <class T, bool kept>
  requires std::derived_from<std::remove_const_t<T>, Native>
struct Argument<T&, kept> {
  using Object = std::remove_const_t<T>;
  static constexpr Describe type = describe<Object>;
  Argument() = default;
  Argument(const Argument&) = delete;
  ~Argument() {
    if (kept && native != nullptr) native->unpin();
  }
  bool load(Runtime& runtime, Value value) {
    native = static_cast<Object*>(Native::unwrap(runtime.isolate(), value, Object::type));
    if (kept && native != nullptr) native->pin();
    return native != nullptr;
  }
  T& get() { return *native; }
  Object* native = nullptr;
};

template <bool kept>
struct Argument<std::string_view, kept> : Argument<const std::string&, kept> {};

template <class T>
struct Argument<std::span<T>, true> {
  static constexpr Describe type = describe<std::span<T>>;
  bool load(Runtime& runtime, Value value) { return from_js(runtime, value, held); }
  std::span<T> get() { return held.span(); }
  Held<T> held;
};

// Throws the TypeError for a mismatch, unless the conversion has thrown already.
void refuse_argument(const v8::FunctionCallbackInfo<v8::Value>& call, int index, Describe wanted);

template <bool kept, class... Parameters>
class Arguments {
 public:
  // How many JavaScript arguments they take.
  static constexpr int count = (0 + ... + (Argument<Parameters, kept>::type != nullptr ? 1 : 0));

  bool load(Runtime& runtime, const v8::FunctionCallbackInfo<v8::Value>& call) {
    int next = 0;
    [[maybe_unused]] auto load_one = [&]<class A>(A& argument) {
      if constexpr (requires { argument.load(runtime, call[0]); }) {
        if (!argument.load(runtime, call[next])) [[unlikely]] {
          refuse_argument(call, next, A::type);
          return false;
        }
        next++;
      }
      return true;
    };
    return std::apply([&](auto&... argument) { return (load_one(argument) && ...); }, stored_);
  }

  template <auto function>
  decltype(auto) call() {
    auto invoke = [](auto&... argument) -> decltype(auto) {
      return std::invoke(function, argument.get()...);
    };
    return std::apply(invoke, stored_);
  }

  static std::string describe(Typings& typings, std::string_view extra = {}) {
    return typings.parameters({Argument<Parameters, kept>::type...}, extra);
  }

 private:
  std::tuple<Argument<Parameters, kept>...> stored_;
};

// A member function is a function whose first parameter is the object.
template <class Pointer>
struct Signature;

template <class R, class... P, bool no_throw>
struct Signature<R (*)(P...) noexcept(no_throw)> {
  using Return = std::remove_cvref_t<R>;
  template <bool kept>
  using Parameters = Arguments<kept, P...>;
};

template <class R, class C, class... P, bool no_throw>
struct Signature<R (C::*)(P...) noexcept(no_throw)> : Signature<R (*)(C&, P...)> {};

template <class R, class C, class... P, bool no_throw>
struct Signature<R (C::*)(P...) const noexcept(no_throw)> : Signature<R (*)(C&, P...)> {};

}  // namespace gyre::js
