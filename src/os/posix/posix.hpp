// Small tools for code that makes POSIX calls.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "gyre/descriptor.hpp"

namespace gyre {

// Repeats a call that a signal interrupted. Never for close(), which frees the descriptor even so.
template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

// For a call that returns -1 or nothing of interest.
inline Result<void> checked(long result, const char* syscall) {
  if (result == -1) return fail_errno(syscall);
  return {};
}

// For a call that returns how many bytes it moved.
template <class Call>
Result<std::size_t> transfer(const char* syscall, Call call) {
  const ssize_t size = uninterrupted(call);
  if (size < 0) return fail_errno(syscall);
  return static_cast<std::size_t>(size);
}

class OwnedDescriptor {
 public:
  explicit OwnedDescriptor(Descriptor descriptor = no_descriptor) : descriptor_(descriptor) {}
  OwnedDescriptor(OwnedDescriptor&& other) noexcept : descriptor_(other.release()) {}
  OwnedDescriptor& operator=(OwnedDescriptor other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~OwnedDescriptor() {
    if (*this) ::close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ != no_descriptor; }
  [[nodiscard]] Descriptor get() const { return descriptor_; }
  Descriptor release() { return std::exchange(descriptor_, no_descriptor); }

 private:
  Descriptor descriptor_;
};

}  // namespace gyre
