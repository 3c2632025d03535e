// A socket address as the kernel takes and gives it.
#pragma once

#include "gyre/socket.hpp"
#include "os/sockets.hpp"

namespace gyre {

constexpr int domain_of(Family family) {
  if (family == Family::local) return AF_UNIX;
  return family == Family::ipv4 ? AF_INET : AF_INET6;
}

struct SystemAddress {
  // EINVAL, blamed on `syscall`, for a path that does not fit.
  static Result<SystemAddress> from(const SocketAddress& address, const char* syscall);
  [[nodiscard]] SocketAddress portable() const;

  [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

}  // namespace gyre
