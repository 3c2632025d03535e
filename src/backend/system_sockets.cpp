// The life of a kernel socket: making, binding, accepting, connecting and closing it.
#include <fcntl.h>
#include <netinet/in.h>

#include <atomic>

#include "backend/posix.hpp"
#include "backend/system_address.hpp"
#include "backend/system_network.hpp"

namespace gyre {
namespace {

constexpr int descriptor_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

// Held from the first listen() on, to be given up for a moment when there is no other.
std::atomic<Descriptor> spare = no_descriptor;

void keep_a_spare() {
  if (spare != no_descriptor) return;
  OwnedDescriptor fresh(::open("/", O_PATH | O_CLOEXEC));
  Descriptor none = no_descriptor;
  if (spare.compare_exchange_strong(none, fresh.get())) fresh.release();
}

Result<void> set_flag(Descriptor socket, int level, int name, bool on) {
  const int value = on ? 1 : 0;
  return checked(setsockopt(socket, level, name, &value, sizeof value), "setsockopt");
}

// accept() reports these on behalf of a connection that died in the queue. The next may be sound.
bool is_the_connections_error(int error) {
  switch (error) {
    case ECONNABORTED:
    case EPROTO:
    case ENOPROTOOPT:
    case ENETDOWN:
    case ENETUNREACH:
    case ENONET:
    case EHOSTDOWN:
    case EHOSTUNREACH: return true;
    default: return false;
  }
}

}  // namespace

Result<Descriptor> SystemNetwork::open(Family family, bool datagrams) {
  const int domain = family == Family::ipv4 ? AF_INET : family == Family::ipv6 ? AF_INET6 : AF_UNIX;
  const Descriptor made =
      socket(domain, (datagrams ? SOCK_DGRAM : SOCK_STREAM) | descriptor_flags, 0);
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
  if (set && options.reuse_port) set = set_flag(descriptor, SOL_SOCKET, SO_REUSEPORT, true);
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
  const Descriptor accepted =
      uninterrupted([&] { return accept4(listener, nullptr, nullptr, descriptor_flags); });
  if (accepted != no_descriptor) return accepted;
  return is_the_connections_error(errno) ? fail(Errc::econnaborted, "accept")
                                         : fail_errno("accept");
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
  return checked(::connect(socket, &nowhere, sizeof nowhere), "connect");
}

Result<void> SystemNetwork::shutdown(Descriptor socket) {
  return checked(::shutdown(socket, SHUT_WR), "shutdown");
}

Result<SocketAddress> SystemNetwork::address(Descriptor socket, End end) {
  SystemAddress address;
  const bool local = end == End::local;
  if ((local ? getsockname : getpeername)(socket, address.get(), &address.size) != 0) {
    return fail_errno(local ? "getsockname" : "getpeername");
  }
  return address.portable();
}

}  // namespace gyre
