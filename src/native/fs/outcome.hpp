// The vocabulary of file work. Everything in gyre::files is plain C++, and most of it blocks.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <utility>

#include "gyre/descriptor.hpp"
#include "gyre/error.hpp"

namespace gyre::files {

// A path or a part of one: any bytes but NUL, in no particular encoding.
struct Path {
  std::string bytes;
  [[nodiscard]] const char* c_str() const { return bytes.c_str(); }
};

// An error, with the files it concerns.
struct Failure {
  Error error;
  std::optional<Path> path;
  std::optional<Path> destination;
};

template <class T>
using Outcome = std::expected<T, Failure>;

// The failure that errno describes.
template <class... Paths>
std::unexpected<Failure> failed(const char* syscall, const Paths&... paths) {
  const Error error = Error::from_errno(errno, syscall);
  return std::unexpected(Failure{error, paths...});
}

// The outcome of a system call that returns zero on success.
template <class... Paths>
Outcome<void> checked(int status, const char* syscall, const Paths&... paths) {
  if (status != 0) return failed(syscall, paths...);
  return {};
}

// Repeats a system call that a signal interrupted.
template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

// A descriptor that is closed with its scope.
class File {
 public:
  explicit File(Descriptor descriptor = no_descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(other.release()) {}
  File& operator=(File&&) = delete;
  ~File() {
    const int cause = errno;  // The caller may be about to report an earlier failure.
    if (*this) ::close(descriptor_);
    errno = cause;
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] Descriptor get() const { return descriptor_; }
  [[nodiscard]] Descriptor release() { return std::exchange(descriptor_, no_descriptor); }

 private:
  Descriptor descriptor_;
};

}  // namespace gyre::files
