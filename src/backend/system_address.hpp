// A socket address as the kernel takes and gives it.
#pragma once

#include <sys/socket.h>

#include "gyre/socket.hpp"

namespace gyre {

struct SystemAddress {
  // EINVAL, blamed on `syscall`, for a path that does not fit.
  static Result<SystemAddress> from(const SocketAddress& address, const char* syscall);
  [[nodiscard]] SocketAddress portable() const;

  [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

}  // namespace gyre
