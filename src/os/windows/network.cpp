// Making Winsock's sockets, and moving bytes through them.
#include "os/windows/network.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "os/address.hpp"

namespace gyre {
namespace {

// Winsock takes a send of any size whole, into the kernel's memory, or refuses all of it. Without a
// limit, a peer that does not read could not hold a writer back.
constexpr std::size_t max_send = std::size_t{256} * 1024;

Result<void> winsock_result(int result, const char* syscall) {
  if (result == SOCKET_ERROR) return os::socket_failure(syscall);
  return {};
}

Result<void> unblock(Descriptor socket) {
  u_long on = 1;
  return winsock_result(ioctlsocket(socket, FIONBIO, &on), "ioctlsocket");
}

std::optional<WSAPROTOCOL_INFOW> protocol_of(Descriptor socket) {
  WSAPROTOCOL_INFOW protocol{};
  int size = sizeof protocol;
  auto* bytes = reinterpret_cast<char*>(&protocol);
  if (getsockopt(socket, SOL_SOCKET, SO_PROTOCOL_INFOW, bytes, &size) != 0) return std::nullopt;
  return protocol;
}

// As many of the buffers as one call is given.
struct WinsockVectors {
  WinsockVectors(std::span<const Bytes> buffers, std::size_t skip) {
    std::size_t room = max_send;
    for (const Bytes buffer : buffers.first(std::min(buffers.size(), parts.size()))) {
      Bytes rest = buffer.subspan(std::exchange(skip, 0));
      rest = rest.first(std::min(rest.size(), room));
      room -= rest.size();
      parts[count++] = {static_cast<ULONG>(rest.size()),
                        const_cast<char*>(reinterpret_cast<const char*>(rest.data()))};
    }
    if (count == 0) parts[count++] = {};  // An empty datagram.
  }

  std::array<WSABUF, 1024> parts;
  DWORD count = 0;
};

}  // namespace

const int os::keep_alive_idle_option = TCP_KEEPIDLE;

int os::socket_domain(Descriptor socket) {
  const auto protocol = protocol_of(socket);
  return protocol ? protocol->iAddressFamily : AF_UNSPEC;
}

Result<Descriptor> os::open_socket(int domain, int type) {
  const SOCKET made =
      WSASocketW(domain, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (made == INVALID_SOCKET) return socket_failure("socket");
  const auto socket = static_cast<Descriptor>(made);
  if (const auto unblocked = unblock(socket); !unblocked) {
    closesocket(made);
    return std::unexpected(unblocked.error());
  }
  return socket;
}

DescriptorKind classify(Descriptor descriptor) {
  if (const auto protocol = protocol_of(descriptor)) {
    if (protocol->iProtocol == IPPROTO_TCP) return DescriptorKind::tcp;
    return protocol->iProtocol == IPPROTO_UDP ? DescriptorKind::udp : DescriptorKind::unknown;
  }
  // No handle has these numbers, so they can mean what they do elsewhere.
  const bool standard = descriptor >= 0 && descriptor <= 2;
  switch (GetFileType(standard ? GetStdHandle(STD_INPUT_HANDLE - descriptor)
                               : os::handle_of(descriptor))) {
    case FILE_TYPE_DISK: return DescriptorKind::file;
    case FILE_TYPE_CHAR: return DescriptorKind::tty;
    case FILE_TYPE_PIPE: return DescriptorKind::pipe;
    default: return DescriptorKind::unknown;
  }
}

Result<Descriptor> WinsockNetwork::open(Family family, bool datagrams) {
  if (family == Family::local) return fail(Errc::enotsup, "socket");
  return os::open_socket(domain_of(family), datagrams ? SOCK_DGRAM : SOCK_STREAM);
}

Result<Descriptor> WinsockNetwork::take_over(Descriptor descriptor, DescriptorKind kind) {
  if (kind != DescriptorKind::tcp && kind != DescriptorKind::udp)
    return fail(Errc::enotsup, "open");
  if (const auto unblocked = unblock(descriptor); !unblocked) {
    return std::unexpected(unblocked.error());
  }
  return descriptor;
}

// TCP gets no SO_REUSEADDR: here it would let a socket take a port that another is listening on.
Result<void> WinsockNetwork::bind(const Channel& socket, const SocketAddress& address,
                                  BindOptions options) {
  if (options.reuse_port) return fail(Errc::enotsup, "bind");
  auto target = SystemAddress::from(address, "bind");
  if (!target) return std::unexpected(target.error());
  Result<void> set;
  if (socket.kind == DescriptorKind::udp && options.reuse_address) {
    set = set_flag(socket.descriptor, SOL_SOCKET, SO_REUSEADDR, true);
  }
  if (set && address.family == Family::ipv6) {
    set = set_flag(socket.descriptor, IPPROTO_IPV6, IPV6_V6ONLY, options.ipv6_only);
  }
  if (!set) return set;
  return winsock_result(::bind(socket.descriptor, target->get(), target->size), "bind");
}

Result<void> WinsockNetwork::listen(Descriptor socket, int backlog) {
  return winsock_result(::listen(socket, backlog), "listen");
}

// The connection takes after its listener, and so does not block.
Result<Descriptor> WinsockNetwork::accept(Descriptor listener) {
  const SOCKET accepted = ::accept(listener, nullptr, nullptr);
  if (accepted == INVALID_SOCKET) return os::socket_failure("accept");
  const auto socket = static_cast<Descriptor>(accepted);
  SetHandleInformation(os::handle_of(socket), HANDLE_FLAG_INHERIT, 0);
  return socket;
}

Result<void> WinsockNetwork::connect(Descriptor socket, const SocketAddress& address) {
  auto target = SystemAddress::from(address, "connect");
  if (!target) return std::unexpected(target.error());
  return winsock_result(::connect(socket, target->get(), target->size), "connect");
}

Result<void> WinsockNetwork::disconnect(Descriptor socket) {
  SystemAddress nowhere;
  return winsock_result(::connect(socket, nowhere.get(), nowhere.size), "connect");
}

Result<void> WinsockNetwork::shutdown(Descriptor socket) {
  return winsock_result(::shutdown(socket, SD_SEND), "shutdown");
}

Result<std::size_t> WinsockNetwork::read(const Channel& stream, std::span<std::byte> into,
                                         std::vector<Descriptor>* /*received*/) {
  if (stream.kind != DescriptorKind::tcp) return fail(Errc::enotsup, "read");
  const auto room = static_cast<int>(std::min<std::size_t>(into.size(), INT_MAX));
  const int size = recv(stream.descriptor, reinterpret_cast<char*>(into.data()), room, 0);
  if (size == SOCKET_ERROR) return os::socket_failure("read");
  return size;
}

Result<std::size_t> WinsockNetwork::write(const Channel& stream, std::span<const Bytes> buffers,
                                          std::size_t skip, Descriptor /*passed*/) {
  if (stream.kind != DescriptorKind::tcp) return fail(Errc::enotsup, "write");
  WinsockVectors vectors(buffers, skip);
  DWORD sent = 0;
  if (WSASend(stream.descriptor, vectors.parts.data(), vectors.count, &sent, 0, nullptr, nullptr) !=
      0) {
    return os::socket_failure("write");
  }
  return std::size_t{sent};
}

void WinsockNetwork::wait_until_writable(Descriptor stream) {
  WSAPOLLFD wanted{.fd = static_cast<SOCKET>(stream), .events = POLLWRNORM};
  WSAPoll(&wanted, 1, -1);
}

Result<Datagram> WinsockNetwork::receive(Descriptor socket, std::span<std::byte> into) {
  SystemAddress sender;
  const int size = recvfrom(socket, reinterpret_cast<char*>(into.data()),
                            static_cast<int>(into.size()), 0, sender.get(), &sender.size);
  if (size == SOCKET_ERROR) return os::socket_failure("recvmsg");
  return Datagram{into.first(size), sender.portable()};
}

Result<std::size_t> WinsockNetwork::send(Descriptor socket, std::span<const Bytes> buffers,
                                         const SocketAddress* to) {
  WinsockVectors vectors(buffers, 0);
  if (buffers.size() > vectors.parts.size()) return fail(Errc::emsgsize, "send");
  auto target = to != nullptr ? SystemAddress::from(*to, "send") : SystemAddress{.size = 0};
  if (!target) return std::unexpected(target.error());
  DWORD sent = 0;
  if (WSASendTo(socket, vectors.parts.data(), vectors.count, &sent, 0,
                to != nullptr ? target->get() : nullptr, target->size, nullptr, nullptr) == 0) {
    return std::size_t{sent};
  }
  const auto failure = os::socket_failure("send");
  const bool has_no_address = to == nullptr && !address(socket, End::peer);
  return has_no_address ? fail(Errc::edestaddrreq, "send") : failure;
}

}  // namespace gyre
