// What streams, listeners and UDP sockets share: owning a descriptor, its addresses and options.
#include "gyre/socket.hpp"

#include <algorithm>

#include "backend/network.hpp"
#include "loop/core.hpp"

namespace gyre {

Socket::~Socket() { close_descriptor(); }

Result<SocketAddress> Socket::local_address() const {
  return network().address(descriptor(), Network::End::local);
}

Result<SocketAddress> Socket::peer_address() const {
  return network().address(descriptor(), Network::End::peer);
}

Result<void> Socket::set_option(SocketOption option, int value) {
  return network().set_option(descriptor(), option, value);
}

Result<int> Socket::option(SocketOption option) const {
  return network().option(descriptor(), option);
}

Network& Socket::network() const { return core().backend().network(); }

Result<void> Socket::ensure_open(Family family, bool datagrams) {
  if (closed()) return fail(Errc::ebadf, "socket");
  if (descriptor() != no_descriptor) return {};
  const auto made = network().open(family, datagrams);
  if (!made) return std::unexpected(made.error());
  const auto stream_kind = family == Family::local ? DescriptorKind::local : DescriptorKind::tcp;
  attach(*made, datagrams ? DescriptorKind::udp : stream_kind);
  return {};
}

Result<void> Socket::bind_to(const SocketAddress& address, BindOptions options, bool datagrams) {
  if (auto opened = ensure_open(address.family, datagrams); !opened) return opened;
  return network().bind(channel(), address, options);
}

Result<void> Socket::take_over(Descriptor descriptor, std::span<const DescriptorKind> kinds,
                               bool blocking) {
  if (closed()) return fail(Errc::ebadf, "open");
  if (this->descriptor() != no_descriptor) return fail(Errc::ebusy, "open");
  const DescriptorKind kind = network().classify(descriptor);
  if (!kinds.empty() && std::ranges::find(kinds, kind) == kinds.end()) {
    return fail(Errc::einval, "open");
  }
  const auto usable = blocking ? descriptor : network().take_over(descriptor, kind);
  if (!usable) return std::unexpected(usable.error());
  attach(*usable, kind);
  return {};
}

void Socket::close_descriptor() {
  if (descriptor() != no_descriptor) network().close(detach());
}

}  // namespace gyre
