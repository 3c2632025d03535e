// The life of a kernel socket: making, binding, accepting, connecting and closing it.
#include <fcntl.h>

#include <atomic>

#include "os/address.hpp"
#include "os/posix/host.hpp"
#include "os/posix/network.hpp"
#include "os/posix/posix.hpp"

namespace gyre {
namespace {

// Held from the first listen() on, to be given up for a moment when there is no other.
std::atomic<Descriptor> spare = no_descriptor;

void keep_a_spare() {
  if (spare != no_descriptor) return;
  OwnedDescriptor fresh(::open("/", O_RDONLY | O_CLOEXEC));
  Descriptor none = no_descriptor;
  if (spare.compare_exchange_strong(none, fresh.get())) fresh.release();
}

// accept() reports these on behalf of a connection that died in the queue. The next may be sound.
bool is_the_connections_error(Error error) {
  switch (error.code) {
    case Errc::econnaborted:
    case Errc::eproto:
    case Errc::enoprotoopt:
    case Errc::enetdown:
    case Errc::enetunreach:
    case Errc::enonet:
    case Errc::ehostdown:
    case Errc::ehostunreach: return true;
    default: return false;
  }
}

}  // namespace

std::unexpected<Error> os::socket_failure(const char* syscall) { return fail_errno(syscall); }

int os::socket_domain(Descriptor socket) {
  SystemAddress own;
  return getsockname(socket, own.get(), &own.size) == 0 ? own.storage.ss_family : AF_UNSPEC;
}

Result<Descriptor> SystemNetwork::open(Family family, bool datagrams) {
  const Descriptor made = os::open_socket(domain_of(family), datagrams ? SOCK_DGRAM : SOCK_STREAM);
  if (made == no_descriptor) return fail_errno("socket");
  return made;
}

void SystemNetwork::close(Descriptor descriptor) {
  if (descriptor > STDERR_FILENO) ::close(descriptor);
}

Result<void> SystemNetwork::bind(const Channel& socket, const SocketAddress& address,
                                 BindOptions options) {
  auto target = SystemAddress::from(address, "bind");
  if (!target) return std::unexpected(target.error());

  const Descriptor descriptor = socket.descriptor;
  Result<void> set;
  if (socket.kind == DescriptorKind::tcp || options.reuse_address) {
    set = set_flag(descriptor, SOL_SOCKET, SO_REUSEADDR, true);
  }
  if (set && options.reuse_port) {
    if (os::balanced_port_option == 0) return fail(Errc::enotsup, "bind");
    set = set_flag(descriptor, SOL_SOCKET, os::balanced_port_option, true);
  }
  // Either way, since the default is a system setting.
  if (set && address.family == Family::ipv6) {
    set = set_flag(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, options.ipv6_only);
  }
  if (!set) return set;

  if (::bind(descriptor, target->get(), target->size) == 0) return {};
  // Node's names for a missing directory and for an address of the wrong family.
  if (errno == ENOENT) return fail(Errc::eacces, "bind");
  if (errno == EAFNOSUPPORT) return fail(Errc::einval, "bind");
  return fail_errno("bind");
}

void SystemNetwork::unbind(const std::string& path) { unlink(path.c_str()); }

Result<void> SystemNetwork::listen(Descriptor socket, int backlog) {
  keep_a_spare();
  return checked(::listen(socket, backlog), "listen");
}

Result<Descriptor> SystemNetwork::accept(Descriptor listener) {
  const Descriptor accepted = uninterrupted([&] { return os::accept_socket(listener); });
  if (accepted != no_descriptor) return accepted;
  const auto failure = fail_errno("accept");
  return is_the_connections_error(failure.error()) ? fail(Errc::econnaborted, "accept") : failure;
}

Result<void> SystemNetwork::shed(Descriptor listener) {
  if (const Descriptor held = spare.exchange(no_descriptor); held != no_descriptor) ::close(held);
  const auto accepted = accept(listener);  // Another thread may get the number first.
  if (accepted) ::close(*accepted);
  keep_a_spare();
  if (!accepted) return std::unexpected(accepted.error());
  return {};
}

Result<void> SystemNetwork::connect(Descriptor socket, const SocketAddress& address) {
  auto target = SystemAddress::from(address, "connect");
  if (!target) return std::unexpected(target.error());
  // An interrupted connect goes on by itself.
  if (::connect(socket, target->get(), target->size) == 0 || errno == EINPROGRESS ||
      errno == EINTR) {
    return {};
  }
  return fail_errno("connect");
}

Result<void> SystemNetwork::connect_result(Descriptor socket) {
  int error = 0;
  socklen_t size = sizeof error;
  if (getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) != 0) return fail_errno("connect");
  if (error != 0) return std::unexpected(Error::from_errno(error, "connect"));
  return {};
}

Result<void> SystemNetwork::disconnect(Descriptor socket) {
  const sockaddr nowhere{.sa_family = AF_UNSPEC};
  // macOS and FreeBSD disconnect, and then object to the address.
  if (::connect(socket, &nowhere, sizeof nowhere) == 0 || errno == EAFNOSUPPORT) return {};
  return fail_errno("connect");
}

Result<void> SystemNetwork::shutdown(Descriptor socket) {
  return checked(::shutdown(socket, SHUT_WR), "shutdown");
}

}  // namespace gyre
