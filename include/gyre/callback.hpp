// A reference to something to call: two words, no allocation, no ownership. It must not throw.
#pragma once

#include <type_traits>
#include <utility>

namespace gyre {

template <class... Args>
class Callback {
 public:
  using Function = void (*)(void* context, Args...);

  // Calling an empty callback does nothing.
  Callback() = default;
  Callback(Function function, void* context) : function_(function), context_(context) {}

  // Refers to a named lambda or other callable, which must outlive every call.
  template <class F>
    requires(!std::is_same_v<std::remove_cv_t<F>, Callback> && std::is_invocable_v<F&, Args...>)
  Callback(F& callable)
      : function_([](void* self, Args... args) {
          (*static_cast<F*>(self))(std::forward<Args>(args)...);
        }),
        context_(const_cast<std::remove_cv_t<F>*>(&callable)) {}

  explicit operator bool() const { return function_ != nullptr; }

  void operator()(Args... args) const {
    if (function_ != nullptr) function_(context_, std::forward<Args>(args)...);
  }

 private:
  Function function_ = nullptr;
  void* context_ = nullptr;
};

namespace detail {

template <auto method, class T, class Owner, class... Args>
Callback<Args...> bind_method(T* object, void (Owner::*)(Args...)) {
  return {[](void* self, Args... args) {
            (static_cast<T*>(self)->*method)(std::forward<Args>(args)...);
          },
          object};
}

}  // namespace detail

// `gyre::bind<&Server::on_connection>(this)`, for a non-const method that returns void.
template <auto method, class T>
auto bind(T* object) {
  return detail::bind_method<method>(object, method);
}

}  // namespace gyre
