// Assertions that stay on in every build. An expected failure is a Result, never a check.
#pragma once

namespace gyre {

[[noreturn]] void check_failed(const char* condition, const char* file, int line) noexcept;

}  // namespace gyre

#define GYRE_CHECK(...)                                \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) \
       ? void()                                        \
       : ::gyre::check_failed(#__VA_ARGS__, __FILE__, __LINE__))
